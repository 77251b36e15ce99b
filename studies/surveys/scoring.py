"""From answers to scores."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from studies.design.items import SCORED, WITH_RANGE, ItemKind, ItemSpec


def score_of(item: ItemSpec, value: Any) -> float | None:
    """A Likert option counts from 1. Reversing mirrors the score in the item's range."""
    if value is None or item.kind not in SCORED:
        return None
    if item.kind == ItemKind.LIKERT:
        rank = item.options.index(value) + 1
        return len(item.options) + 1 - rank if item.reverse else rank
    return (item.minimum or 0) + (item.maximum or 0) - value if item.reverse else value


def is_correct(item: ItemSpec, value: Any) -> bool | None:
    """A multiple choice needs all the correct options and no other. Elsewhere any one of them will do."""
    if not item.correct:
        return None
    if value is None:
        return False
    if item.kind == ItemKind.MULTIPLE:
        return set(value) == set(item.correct)
    if item.kind in WITH_RANGE:
        return value in map(float, item.correct)
    if item.kind == ItemKind.TEXT:
        return value.casefold() in map(str.casefold, item.correct)
    return value in item.correct


def scale_scores(items: Iterable[ItemSpec], scores: Mapping[str, float | None]) -> dict[str, float]:
    """Each scale's mean over those of its items that were answered."""
    by_scale = defaultdict(list)
    for item in items:
        if item.scale and (score := scores.get(item.name)) is not None:
            by_scale[item.scale].append(score)
    return {scale: fmean(values) for scale, values in by_scale.items()}
