"""Guessing what the partner cares about from their offers alone. Needs no Django set-up."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple


class Priority(NamedTuple):
    issue: str
    weight: float
    # How strongly the partner seems to want each value that they offered, strongest (1) first.
    wishes: list[tuple[Any, float]]

    def wish_for(self, value: Any) -> float:
        return next((strength for wished, strength in self.wishes if wished == value), 0)


def estimate_priorities(issues: Sequence[str], offers: Sequence[Mapping[str, Any]]) -> list[Priority]:
    """Most important first: people hold on to what matters, and ask first for what they want most.

    An issue scores 1, plus 1 for each pair of consecutive offers that left it alone while something
    else changed. The k-th offer counts 1/k toward its values.
    """
    changes = [(before, after) for before, after in pairwise(offers) if before != after]
    held = {issue: 1 + sum(before[issue] == after[issue] for before, after in changes) for issue in issues}
    priorities = [
        Priority(issue, held[issue] / sum(held.values()), _wishes(issue, offers)) for issue in issues
    ]
    return sorted(priorities, key=lambda priority: -priority.weight)


def _wishes(issue: str, offers: Sequence[Mapping[str, Any]]) -> list[tuple[Any, float]]:
    # A value may be a list, which cannot be a key.
    values: dict[str, Any] = {}
    strengths: dict[str, float] = {}
    for position, offer in enumerate(offers, 1):
        key = repr(offer[issue])
        values[key] = offer[issue]
        strengths[key] = strengths.get(key, 0) + 1 / position
    ranked = sorted(strengths, key=lambda key: -strengths[key])
    return [(values[key], strengths[key] / strengths[ranked[0]]) for key in ranked]
