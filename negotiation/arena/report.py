"""An arena's report, as a page and as files."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.template.loader import render_to_string

from negotiation.arena.models import Arena, Encounter
from negotiation.arena.plans import Pairing
from negotiation.arena.results import MEASURES, Result, ranking
from negotiation.timeline import timeline
from parley.analysis.spreadsheets import as_text

FORMAT_VERSION = 1


def done_in(arena: Arena) -> list[Encounter]:
    return list(arena.tasks.filter(status=Encounter.Status.DONE))


def report_of(arena: Arena, done: list[Encounter]) -> dict[str, Any]:
    left = arena.tasks.exclude(status=Encounter.Status.DONE)
    return {
        "arena": arena,
        "measures": MEASURES.values(),
        "ranking": ranking(done),
        "flagged": sum(bool(encounter.result["flags"]) for encounter in done),
        "left": left.count(),
        "failure": left.exclude(error="").last(),
    }


def write_encounters(done: Iterable[Encounter], target: Any) -> None:
    table = csv.writer(target)
    table.writerow(["encounter", *Pairing._fields, *Result._fields, "format_version"])
    for encounter in done:
        cells = [encounter.position + 1, *encounter.pairing, *Result(**encounter.result), FORMAT_VERSION]
        table.writerow(
            as_text(cell) if isinstance(cell, str) else round(cell, 9) if cell else cell for cell in cells
        )


def write_report(arena: Arena, folder: Path) -> None:
    done = done_in(arena)
    (folder / "transcripts").mkdir(parents=True, exist_ok=True)
    with (folder / "encounters.csv").open("w", encoding="utf-8", newline="") as file:
        write_encounters(done, file)
    for encounter in done:
        entries = timeline(encounter.session) if encounter.session else []
        lines = [
            f"{encounter} (format_version {FORMAT_VERSION})",
            *(f"{e.what}, {e.who}\n{e.detail}" for e in entries),
        ]
        (folder / f"transcripts/{encounter.position + 1}.txt").write_text("\n\n".join(lines), "utf-8")
    (folder / "plan.json").write_text(arena.document, "utf-8")
    page = render_to_string("arena/report.html", report_of(arena, done) | {"encounters": done})
    (folder / "report.html").write_text(page, "utf-8")
