"""From answers to scores."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, variance
from typing import Any

from studies.design.items import SCORED, WITH_RANGE, ItemKind, ItemSpec

# Phones replace quotes and dashes as one types.
PLAIN_MARKS = str.maketrans("‘’‚´`“”„–—−", "'''''\"\"\"---")


def score_of(item: ItemSpec, value: Any) -> float | None:
    """A Likert option counts from 1. Reversing mirrors the score in the item's range."""
    if value is None or item.kind not in SCORED:
        return None
    if item.kind in (ItemKind.LIKERT, ItemKind.ALLOCATION):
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
        return _as_typed(value) in map(_as_typed, item.correct)
    return value in item.correct


def scale_scores(items: Iterable[ItemSpec], scores: Mapping[str, float | None]) -> dict[str, float]:
    """`scores` has each item that was shown. A mean is of those answered. A sum or an angle needs all."""
    by_scale = defaultdict(list)
    for item in items:
        if item.scale and item.name in scores:
            by_scale[item.scale].append(item)
    found: dict[str, float] = {}
    for scale, shown in by_scale.items():
        answered = [(item, score) for item in shown if (score := scores[item.name]) is not None]
        if shown[0].kind != ItemKind.ALLOCATION and not shown[0].summed:
            found |= {scale: fmean(score for _, score in answered)} if answered else {}
        elif len(answered) == len(shown):
            found[scale] = sum(score for _, score in answered) if shown[0].summed else _svo_angle(answered)
    return found


def _svo_angle(answered: list[tuple[ItemSpec, float]]) -> float:
    """In degrees, around the point (50, 50), as in Murphy, Ackermann and Handgraaf (2011)."""
    own, other = zip(*(item.allocations[int(place) - 1] for item, place in answered), strict=True)
    return math.degrees(math.atan2(fmean(other) - 50, fmean(own) - 50))


def cronbach_alpha(rows: Sequence[Sequence[float]]) -> float | None:
    """From one row of item scores for each person. None without two of each, or if all totals are equal."""
    if len(rows) < 2 or (count := len(rows[0])) < 2 or not (total := variance(map(sum, rows))):
        return None
    return count / (count - 1) * (1 - sum(map(variance, zip(*rows, strict=True))) / total)


def _as_typed(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text.translate(PLAIN_MARKS)).casefold().split())
