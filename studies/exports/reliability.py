"""Cronbach's alpha of each scale."""

from collections import defaultdict
from typing import NamedTuple

from studies.design.items import ItemKind
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.surveys.scoring import cronbach_alpha


class Reliability(NamedTuple):
    scale: str
    items: int
    people: int
    alpha: float | None


def reliabilities(selection: Selection) -> list[Reliability]:
    """Each finisher counts once, the first time that they answered all of a scale's items.

    A scale whose items differ between versions or conditions has an alpha for each set of them.
    """
    rows: dict[tuple[str, tuple[str, ...]], dict[int, list[float]]] = defaultdict(dict)
    for batch in selection.batches():
        for person in (each for each in batch.participants if each.exit_status == ExitStatus.DONE):
            for visit in batch.visits[person.pk].values():
                scores = {answer.item: answer.score for answer in batch.answers[visit.pk]}
                shown = defaultdict(list)
                for item in person.design.step_named(visit.step).items:
                    if item.scale and item.kind != ItemKind.ALLOCATION and item.name in scores:
                        shown[item.scale].append(item.name)
                for scale, names in shown.items():
                    row = [score for name in names if (score := scores[name]) is not None]
                    if len(row) == len(names) > 1:
                        rows[scale, tuple(names)].setdefault(person.pk, row)
    return [
        Reliability(scale, len(names), len(people), cronbach_alpha(list(people.values())))
        for (scale, names), people in rows.items()
    ]
