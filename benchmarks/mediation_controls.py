"""Can any mediator help rule-based parties? Prints a line of JSON for each, paired with no mediator.

    python -m benchmarks.mediation_controls [SEEDS]

`all-knowing` reads the private briefs. When the social mediator would speak, it tables the package with the
largest product of gains. It shows how much the parties leave for a mediator to add.
"""

import itertools
import json
import sys
from random import Random
from statistics import fmean

import numpy as np

from mediation.conversation import Talk, Utterance
from mediation.mediators import KINDS, Decision, Mediator
from mediation.mediators.rule_based import RuleBasedSocial
from mediation.scenarios import Scenario, bundled_scenarios, packages
from mediation.simulation.config import SimulationConfig
from mediation.simulation.loop import Simulation
from parley.analysis.intervals import margin


def all_knowing(scenario: Scenario) -> type[Mediator]:
    gains = [packages.totals(scenario, party.points) - party.walk_away for party in scenario.parties]
    best = packages.highest(scenario, np.prod(np.clip(gains, 0, None), axis=0))

    class AllKnowing(RuleBasedSocial):
        def decide(self, talk: Talk, rng: Random) -> Decision:
            speaks = super().decide(talk, rng).utterance
            return Decision(Utterance(text="Take this one.", package=best) if speaks else None)

    return AllKnowing


def measure(kind: str, scenario: Scenario, difficulty: str, seed: int) -> dict[str, float]:
    mediator = all_knowing(scenario) if kind == "all-knowing" else kind
    simulation = Simulation(
        SimulationConfig(scenario=scenario, mediator_kind=mediator, difficulty=difficulty, seed=seed)
    )
    while not simulation.is_over:
        simulation.step()
    run = simulation.run
    assert run.outcome is not None
    return {
        "share_of_turns": fmean(turn.is_mediator for turn in run.conversation),
        "agreement": bool(run.outcome.agreement),
        "efficiency": run.outcome.efficiency or 0,
        "nash_ratio": run.outcome.nash_ratio or 0,
    }


def main() -> None:
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 3)
    cells = list(itertools.product(bundled_scenarios().values(), ("easy", "medium", "hard"), seeds))
    without = [measure("none", *cell) for cell in cells]
    print(
        json.dumps(
            {"runs": len(cells), "none": {m: round(fmean(r[m] for r in without), 3) for m in without[0]}}
        )
    )
    for kind in (*KINDS[1:], "all-knowing"):
        runs, found = [measure(kind, *cell) for cell in cells], {}
        for name in runs[0]:
            more = [run[name] - alone[name] for run, alone in zip(runs, without, strict=True)]
            found[name] = f"{fmean(more):+.3f} ± {margin(more):.3f}"
        print(json.dumps({kind: found}, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
