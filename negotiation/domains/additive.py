"""Issues with a list of options each, and utilities that are weighted sums."""

import functools
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from random import Random
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from negotiation.domains.base import Domain, Feature, FrontierPoint, InvalidOffer, Issue, IssueTable, Outcome
from negotiation.specs import ScenarioSpec, Spec
from parley.documents import parse
from parley.welfare import TOLERANCE, pareto_indices

MAX_ISSUES = 30
MAX_OPTIONS = 1001
MAX_LISTABLE = 500_000
MAX_FRONTIER_CANDIDATES = 2_000_000
TRIES_PER_SAMPLE = 20

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Number = Annotated[float, Field(ge=-1e9, le=1e9)]


def _refuse_repeats(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f'the {what} "{name}" appears twice. Rename one')
        seen.add(name)


class OptionTerms(Spec):
    label: Label
    scores: tuple[Number, Number]


class IssueTerms(Spec):
    name: Label
    description: str = ""
    weights: tuple[Number, Number]
    options: list[OptionTerms] = Field(min_length=1, max_length=MAX_OPTIONS)

    @model_validator(mode="after")
    def labels_differ(self) -> Self:
        _refuse_repeats((option.label for option in self.options), "option")
        return self


class AdditiveTerms(Spec):
    """Weights and scores are pairs, in the order of the roles."""

    issues: list[IssueTerms] = Field(min_length=1, max_length=MAX_ISSUES)

    @model_validator(mode="after")
    def names_differ(self) -> Self:
        _refuse_repeats((issue.name for issue in self.issues), "issue")
        return self


def match_option(issue: Issue, value: Any) -> str:
    """The option that is spelled so, or else the only one that differs in case or as a number."""
    if isinstance(value, str | int | float):
        text = str(value)
        if text in issue.values:
            return text
        close = [option for option in issue.values if _loosely(option) == _loosely(text)]
        if len(close) == 1:
            return close[0]
    options = ", ".join(issue.values[:12]) + ("…" if len(issue.values) > 12 else "")
    raise InvalidOffer(f'"{str(value)[:80]}" is not an option for {issue.name}. Choose from: {options}.')


def _loosely(text: str) -> Decimal | str:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return text.strip().casefold()
    return number if number.is_finite() else text.strip().casefold()


class AdditiveDomain(Domain):
    def __init__(self, scenario: ScenarioSpec) -> None:
        super().__init__(scenario)
        terms = parse(AdditiveTerms, scenario.terms, scenario.title).issues
        self.issues = [Issue(t.name, [option.label for option in t.options], t.description) for t in terms]
        self._tables = [
            [IssueTable(t.weights[role], [option.scores[role] for option in t.options]) for t in terms]
            for role in (0, 1)
        ]
        # For each role and issue, what each option adds to the utility.
        self._gains = [
            [
                {label: table.weight * score for label, score in zip(issue.values, table.scores, strict=True)}
                for issue, table in zip(self.issues, tables, strict=True)
            ]
            for tables in self._tables
        ]
        self.size = math.prod(len(issue.values) for issue in self.issues)
        listable = {Feature.LISTABLE} if self.size <= MAX_LISTABLE else set()
        self.features = frozenset({Feature.TABLE, Feature.FRONTIER, *listable})

    def read_value(self, issue: Issue, value: Any) -> str:
        return match_option(issue, value)

    def utility(self, role: int, outcome: Outcome) -> float:
        return math.fsum(gains[outcome[issue.name]] for issue, gains in self._by_issue(role))

    def best_outcome(self, role: int) -> Outcome:
        return {issue.name: max(gains, key=gains.__getitem__) for issue, gains in self._by_issue(role)}

    def utility_range(self, role: int) -> tuple[float, float]:
        gains = [options.values() for options in self._gains[role]]
        return math.fsum(map(min, gains)), math.fsum(map(max, gains))

    def table(self, role: int) -> Sequence[IssueTable]:
        return self._tables[role]

    def sample(self, role: int, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
        found: dict[tuple[str, ...], Outcome] = {}
        for _ in range(count * TRIES_PER_SAMPLE):
            outcome = self._walk_into_band(role, low, high, rng)
            if outcome is not None:
                found[tuple(outcome.values())] = outcome
            if len(found) == count:
                break
        return list(found.values())

    def frontier(self) -> Sequence[FrontierPoint] | None:
        return self._frontier

    def _by_issue(self, role: int) -> list[tuple[Issue, dict[str, float]]]:
        return list(zip(self.issues, self._gains[role], strict=True))

    def _walk_into_band(self, role: int, low: float, high: float, rng: Random) -> Outcome | None:
        """Start anywhere, and change issues in a random order toward a random utility in the band."""
        outcome = {issue.name: rng.choice(issue.values) for issue in self.issues}
        utility, target = self.utility(role, outcome), rng.uniform(low, high)
        for issue, gains in rng.sample(self._by_issue(role), len(self.issues)):
            if low - TOLERANCE <= utility <= high + TOLERANCE:
                break
            rest = utility - gains[outcome[issue.name]]
            _, outcome[issue.name] = min((abs(rest + gain - target), label) for label, gain in gains.items())
            utility = rest + gains[outcome[issue.name]]
        return outcome if low - TOLERANCE <= utility <= high + TOLERANCE else None

    @functools.cached_property
    def _frontier(self) -> list[FrontierPoint] | None:
        """Exact, one issue at a time: a dominated part of an outcome is dominated in any whole."""
        points, choices = np.zeros((1, 2)), np.zeros((1, 0), dtype=int)
        for first, second in zip(*self._gains, strict=True):
            options = np.column_stack((list(first.values()), list(second.values())))
            if len(points) * len(options) > MAX_FRONTIER_CANDIDATES:
                return None
            candidates = (points[:, None] + options[None]).reshape(-1, 2)
            kept = np.array(pareto_indices(candidates))
            points = candidates[kept]
            choices = np.column_stack((choices[kept // len(options)], kept % len(options)))
        return [
            FrontierPoint(
                (float(point[0]), float(point[1])),
                {issue.name: issue.values[index] for issue, index in zip(self.issues, row, strict=True)},
            )
            for point, row in zip(points, choices, strict=True)
        ]
