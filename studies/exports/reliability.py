"""Cronbach's alpha of each scale."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from studies.design.items import ItemKind
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.models import Answer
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
    finishers = selection.participants.filter(exit_status=ExitStatus.DONE)
    answers = Answer.objects.filter(visit__participant__in=finishers).order_by(
        "visit__position", "visit", "pk"
    )
    columns = ("visit__participant", "visit__participant__version", "visit__step", "visit", "item", "score")
    selected = set(selection.participant_ids)
    for (person, version, step, _), given in groupby(answers.values_list(*columns), lambda row: row[:4]):
        if person not in selected:
            continue
        scores, shown = {item: score for *_, item, score in given}, defaultdict(list)
        for item in selection.versions[version].design.step_named(step).items:
            if item.scale and item.kind != ItemKind.ALLOCATION and item.name in scores:
                shown[item.scale].append(item.name)
        for scale, names in shown.items():
            row = [score for name in names if (score := scores[name]) is not None]
            if len(row) == len(names) > 1:
                rows[scale, tuple(names)].setdefault(person, row)
    return [
        Reliability(scale, len(names), len(people), cronbach_alpha(list(people.values())))
        for (scale, names), people in rows.items()
    ]
