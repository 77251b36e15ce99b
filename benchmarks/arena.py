"""Play six strategies on scenario folders: whole, killed and resumed, with two workers, and in plain NegMAS.

    python benchmarks/arena.py FOLDER [FOLDER ...]

It prints one line of JSON. It is embedded, unless DATABASE_URL and REDIS_URL are set.
"""

import csv
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from load_site import ROOT, Site

NEGOTIATORS = {
    "Boulware": "BoulwareTBNegotiator",
    "Conceder": "ConcederTBNegotiator",
    "Linear": "LinearTBNegotiator",
    "Aspiration": "AspirationNegotiator",
    "NaiveTitForTat": "NaiveTitForTatNegotiator",
    "MiCRO": "MiCRONegotiator",
}
STEPS = 10


def launch(site: Site, out: str, *flags: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, str(ROOT / "manage.py"), "arena", "run", "six.yaml", "--out", out, *flags]
    return subprocess.Popen(command, cwd=site.path, env=site.environment, stdout=subprocess.DEVNULL)


def done() -> int:
    from negotiation.arena.models import Arena

    arena = Arena.objects.first()
    return arena.tasks.filter(status="done").count() if arena and arena.status == "running" else 0


def await_done(count: int) -> None:
    while done() < count:
        time.sleep(0.2)


def rows_in(out: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(out, "encounters.csv").read_text().splitlines()))


def rate() -> float:
    """Of the latest arena, over its last three quarters, by when every worker has started."""
    from negotiation.arena.models import Arena

    ends = sorted(Arena.objects.latest("pk").tasks.values_list("session__ended_at", flat=True))
    ends = ends[len(ends) // 4 :]
    return round((len(ends) - 1) / (ends[-1] - ends[0]).total_seconds(), 1)


def in_plain_negmas(row: dict[str, Any]) -> dict[str, Any]:
    """NegMAS's own mechanism runs the encounter, on the utilities that Parley imported."""
    import negmas
    from negmas.preferences.value_fun import TableFun

    from negotiation.domains import domain_for
    from negotiation.models import Scenario

    scenario = Scenario.objects.get(slug=row["scenario"]).freeze()
    domain = domain_for(scenario)
    space = negmas.make_os([negmas.make_issue(len(issue.values), issue.name) for issue in domain.issues])
    mechanism, utilities = negmas.SAOMechanism(outcome_space=space, n_steps=STEPS), []
    for role, side in enumerate(("first", "second")):
        table = domain.table(role) or []
        utility = negmas.LinearAdditiveUtilityFunction(
            [TableFun(dict(enumerate(entry.scores))) for entry in table],
            weights=[entry.weight for entry in table],
            outcome_space=space,
            reserved_value=scenario.roles[role].reserved_value,
        )
        utilities.append(utility)
        mechanism.add(getattr(negmas.sao, NEGOTIATORS[row[side]])(), ufun=utility)
    agreement = mechanism.run().agreement
    return row | {
        f"{side}_utility": float(own(agreement))
        for side, own in zip(("first", "second"), utilities, strict=True)
    }


def by_utility(rows: list[dict[str, Any]]) -> dict[str, float]:
    own = defaultdict(list)
    for row in rows:
        for side in ("first", "second"):
            own[row[side]].append(float(row[f"{side}_utility"]))
    return dict(
        sorted(((name, round(fmean(values), 3)) for name, values in own.items()), key=lambda pair: -pair[1])
    )


def main() -> None:
    folders = [str(Path(folder).resolve()) for folder in sys.argv[1:]] or sys.exit(__doc__)
    with Site() as site:
        site.set_up_django()
        from django.core.management import call_command

        from negotiation.models import Scenario

        for folder in folders:
            call_command("scenario", "import", folder, stdout=sys.stderr)
        slugs = list(Scenario.objects.order_by("-pk").values_list("slug", flat=True)[: len(folders)])
        Path("six.yaml").write_text(
            json.dumps({"agents": list(NEGOTIATORS), "scenarios": slugs, "n_steps": STEPS})
        )

        launch(site, "whole", "--again").wait()
        whole, one_worker = rows_in("whole"), rate()
        killed = launch(site, "resumed", "--again")
        await_done(len(whole) // 3)
        killed.kill()
        launch(site, "resumed").wait()
        first = launch(site, "shared", "--again")
        await_done(1)
        launch(site, "second").wait()
        first.wait()
        plain = list(map(in_plain_negmas, whole))
        unlike = [
            f"{ours['first']} and {ours['second']} on {ours['scenario']}"
            for ours, theirs in zip(whole, plain, strict=True)
            if abs(float(ours["first_utility"]) - theirs["first_utility"]) > 1e-6
        ]
        report = {
            "encounters": len(whole),
            "same_rows_when_resumed": rows_in("resumed") == whole,
            "same_rows_with_two_workers": rows_in("shared") == whole,
            "a_second": {"one_worker": one_worker, "two_workers": rate()},
            "parley": by_utility(whole),
            "plain_negmas": by_utility(plain),
            "unlike_negmas": unlike,
            "load1": round(os.getloadavg()[0], 2),
        }
        print(json.dumps(report))


if __name__ == "__main__":
    main()
