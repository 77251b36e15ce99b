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
from negotiation.domains.spans import Number
from negotiation.points import POINTS_PER_UTILITY
from negotiation.specs import ScenarioSpec, Spec
from parley.documents import parse
from parley.pools import Cell
from parley.welfare import TOLERANCE, pareto_indices

MAX_ISSUES = 30
MAX_OPTIONS = 1001
MAX_LISTABLE = 500_000
MAX_FRONTIER_CANDIDATES = 2_000_000
TRIES_PER_SAMPLE = 20

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


def refuse_repeats(names: Iterable[str], what: str) -> None:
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
        refuse_repeats((option.label for option in self.options), "option")
        return self


class AdditiveTerms(Spec):
    """Weights and scores are pairs, in the order of the roles."""

    issues: list[IssueTerms] = Field(min_length=1, max_length=MAX_ISSUES)
    # Genius caps a utility at 1, and some of its profiles have weights that add up to more.
    ceiling: Number | None = None

    @model_validator(mode="after")
    def names_differ(self) -> Self:
        refuse_repeats((issue.name for issue in self.issues), "issue")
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
        self.issues, self._tables = self._read_terms()
        self._cap = math.inf if self.ceiling is None else self.ceiling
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

    def _read_terms(self) -> tuple[list[Issue], list[list[IssueTable]]]:
        document = parse(AdditiveTerms, self.scenario.terms, self.scenario.title)
        terms, self.ceiling = document.issues, document.ceiling
        return [Issue(t.name, [option.label for option in t.options], t.description) for t in terms], [
            [IssueTable(t.weights[role], [option.scores[role] for option in t.options]) for t in terms]
            for role in (0, 1)
        ]

    def cells(self) -> dict[str, Cell]:
        cells = {}
        for role, about in enumerate(self.scenario.roles):
            for index, issue in enumerate(self.issues):
                name, path = f"{about.name}: {issue.name}", ("issues", index)
                cells[name] = Cell((*path, "weights", role), POINTS_PER_UTILITY)
                for place, label in enumerate(issue.values):
                    cells[f"{name}: {label}"] = Cell((*path, "options", place, "scores", role), 100)
        return cells

    def read_value(self, issue: Issue, value: Any) -> Any:
        return match_option(issue, value)

    def utility(self, role: int, outcome: Outcome) -> float:
        return min(self._cap, self._sum(role, outcome))

    def best_outcome(self, role: int) -> Outcome:
        return {issue.name: max(gains, key=gains.__getitem__) for issue, gains in self._by_issue(role)}

    def utility_range(self, role: int) -> tuple[float, float]:
        gains = [options.values() for options in self._gains[role]]
        return min(self._cap, math.fsum(map(min, gains))), min(self._cap, math.fsum(map(max, gains)))

    def table(self, role: int) -> Sequence[IssueTable]:
        return self._tables[role]

    def sample(self, role: int, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
        found: dict[tuple[Any, ...], Outcome] = {}
        for _ in range(count * TRIES_PER_SAMPLE):
            outcome = self._walk_into_band(role, low, high, rng)
            if outcome is not None:
                found[tuple(outcome.values())] = outcome
            if len(found) == count:
                break
        return list(found.values())

    def frontier(self) -> Sequence[FrontierPoint] | None:
        return self._frontier

    def editor_settings(self, role: int) -> dict[str, Any]:
        return {"ceiling": self.ceiling}

    def _sum(self, role: int, outcome: Outcome) -> float:
        return math.fsum(
            self._gain(role, index, outcome[issue.name]) for index, issue in enumerate(self.issues)
        )

    def _gain(self, role: int, index: int, value: Any) -> float:
        return self._gains[role][index][value]

    def _value_worth(self, role: int, index: int, gain: float, slack: float) -> Any:
        """The value that comes nearest to the gain. Any within `slack` of it would do."""
        return min((abs(worth - gain), label) for label, worth in self._gains[role][index].items())[1]

    def _by_issue(self, role: int) -> list[tuple[Issue, dict[Any, float]]]:
        return list(zip(self.issues, self._gains[role], strict=True))

    def _walk_into_band(self, role: int, low: float, high: float, rng: Random) -> Outcome | None:
        """Start anywhere, and change issues in a random order toward a random utility in the band."""
        outcome = {issue.name: rng.choice(issue.values) for issue in self.issues}
        utility, target = self._sum(role, outcome), rng.uniform(low, high)
        for index, issue in rng.sample(list(enumerate(self.issues)), len(self.issues)):
            if low - TOLERANCE <= min(self._cap, utility) <= high + TOLERANCE:
                break
            rest = utility - self._gain(role, index, outcome[issue.name])
            slack = min(target - low, high - target)
            outcome[issue.name] = self._value_worth(role, index, target - rest, slack)
            utility = rest + self._gain(role, index, outcome[issue.name])
        return outcome if low - TOLERANCE <= min(self._cap, utility) <= high + TOLERANCE else None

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
        if self.ceiling is not None:
            points = np.minimum(points, self.ceiling)
            kept = np.array(pareto_indices(points))
            points, choices = points[kept], choices[kept]
        return [
            FrontierPoint(
                (float(point[0]), float(point[1])),
                {issue.name: issue.values[index] for issue, index in zip(self.issues, row, strict=True)},
            )
            for point, row in zip(points, choices, strict=True)
        ]
