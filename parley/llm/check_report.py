"""What a model's checked cases add up to."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils import timezone

from parley.analysis.intervals import margin
from parley.llm.checks import results_of, role_check
from parley.llm.models import CheckedCase
from parley.llm.spec import ModelSpec

__all__ = ["last_check"]

SPENDING = {"seconds_a_call": "Seconds a call", "dollars_a_case": "US dollars a case"}


@dataclass(frozen=True)
class Figure:
    """A rate with its 95% Wilson interval, or a mean with its t interval."""

    role: str
    measure: str
    meaning: str
    values: list[Any]

    @property
    def is_rate(self) -> bool:
        return isinstance(self.values[0], bool)

    @property
    def value(self) -> float:
        return statistics.fmean(self.values)

    @property
    def interval(self) -> tuple[float, float] | None:
        # SciPy takes a second to import, and the admin imports this module at every start.
        from scipy.stats import binomtest

        if self.is_rate:
            low, high = binomtest(sum(self.values), len(self.values)).proportion_ci(method="wilson")
            return float(low), float(high)
        half = margin(self.values)
        lowest = 0 if self.measure in SPENDING else -math.inf
        return None if math.isnan(half) else (max(lowest, self.value - half), self.value + half)

    @property
    def result(self) -> str:
        if self.is_rate:
            return f"{sum(self.values)} of {len(self.values)}"
        return f"{self._written(self.value)} (n = {len(self.values)})"

    @property
    def range(self) -> str:
        return " to ".join(map(self._written, self.interval or ()))

    def _written(self, value: float) -> str:
        return format(value, ".0%" if self.is_rate else ".4f" if self.measure == "dollars_a_case" else ".1f")


def figures_of(results: list[CheckedCase]) -> list[Figure]:
    observed: dict[tuple[str, str], list[float]] = defaultdict(list)
    for result in results:
        for measure, values in result.measures.items():
            observed[result.role, measure] += values
    return [
        Figure(role, measure, meaning, observed[role, measure])
        for role in settings.PARLEY_MODEL_CHECKS
        if any(result.role == role for result in results)
        for measure, meaning in (role_check(role).measures | SPENDING).items()
        if observed[role, measure]
    ]


def as_document(figures: list[Figure]) -> dict[str, dict[str, dict[str, Any]]]:
    document: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for figure in figures:
        entry = {"value": figure.value, "n": len(figure.values), "interval": figure.interval}
        document[figure.role][figure.measure] = entry
    return document


def last_check(model: ModelSpec) -> str | None:
    """A sentence with each checked role's weakest rate. None if the model, as it is set, has no check."""
    results = results_of(model)
    if not results:
        return None
    weakest = {}
    for figure in sorted(figures_of(results), key=lambda figure: -figure.value):
        if figure.is_rate:
            weakest[figure.role] = f'as {figure.role}, "{figure.meaning}" {figure.result}'
    day = timezone.localtime(results[-1].created_at)
    rates = "; ".join(weakest[role] for role in settings.PARLEY_MODEL_CHECKS if role in weakest)
    return f'"{model.name}" was last checked on {day:%d %b %Y}. Its weakest rates: {rates}.'
