"""Payoffs in the points that participants see, for options, items to divide and typed numbers."""

import math
from typing import Any, Self

from django.utils.translation import gettext as _
from pydantic import Field, model_validator

from negotiation.domains.additive import MAX_ISSUES, MAX_OPTIONS, AdditiveDomain, Label, refuse_repeats
from negotiation.domains.base import InvalidOffer, Issue, IssueTable, Outcome
from negotiation.domains.spans import Number, Span
from negotiation.points import POINTS_PER_UTILITY, Scale
from negotiation.specs import Spec
from parley.documents import DocumentError, parse
from parley.numbers import read_amount
from parley.pools import Cell

MAX_COUNT = 100
# NegMAS and the frontier see a typed number on a grid, as fine as this many outcomes allow.
GRID_OUTCOMES, FINEST_GRID, COARSEST_GRID = 5000, 501, 11

Pair = tuple[Number, Number]


class OptionPoints(Spec):
    label: Label
    points: Pair


class IssuePoints(Spec):
    name: Label
    description: str = ""
    options: list[OptionPoints] | None = Field(default=None, min_length=1, max_length=MAX_OPTIONS)
    divide: int | None = Field(default=None, ge=1, le=MAX_COUNT)
    number: Span | None = None
    # For each item that a role gets, or for each unit by which the number is above the role's `zero_at`.
    points_each: Pair | None = None
    zero_at: Pair = (0, 0)

    @model_validator(mode="after")
    def is_of_one_kind(self) -> Self:
        if [self.options, self.divide, self.number].count(None) != 2:
            raise ValueError("give it exactly one of options, divide and number")
        if (self.options is None) == (self.points_each is None):
            raise ValueError("give points_each to an item or a number, and not to options")
        refuse_repeats((option.label for option in self.options or ()), "option")
        return self

    def gain(self, role: int, number: float) -> float:
        assert self.points_each is not None
        return self.points_each[role] * (number - self.zero_at[role]) / POINTS_PER_UTILITY


class NativeTerms(Spec):
    """Pairs are in the order of the roles."""

    unit: str = Field(default="", max_length=20)
    issues: list[IssuePoints] = Field(min_length=1, max_length=MAX_ISSUES)

    @model_validator(mode="after")
    def names_differ(self) -> Self:
        refuse_repeats((issue.name for issue in self.issues), "issue")
        return self


class NativeDomain(AdditiveDomain):
    def _read_terms(self) -> tuple[list[Issue], list[list[IssueTable]]]:
        document = parse(NativeTerms, self.scenario.terms, self.scenario.title)
        self._terms, self.scale = document.issues, Scale(is_native=True, unit=document.unit)
        listed = math.prod(len(t.options or ()) or (t.divide or 0) + 1 for t in self._terms)
        numbers = sum(terms.number is not None for terms in self._terms)
        grid = min(max(int((GRID_OUTCOMES / listed) ** (1 / (numbers or 1))), COARSEST_GRID), FINEST_GRID)
        issues = [self._issue(terms, grid) for terms in self._terms]
        return issues, [
            [
                IssueTable(1, _gains(terms, issue, role))
                for terms, issue in zip(self._terms, issues, strict=True)
            ]
            for role in (0, 1)
        ]

    def _issue(self, terms: IssuePoints, grid: int) -> Issue:
        if terms.number:
            return Issue(terms.name, terms.number.grid(grid), terms.description, span=terms.number)
        if count := terms.divide:
            first, second = (role.name for role in self.scenario.roles)
            if first.casefold() == second.casefold():
                raise DocumentError(f"{self.scenario.title}: to divide an item, give each role its own name.")
            # With both names, a value means the same to either side, to a model and in an export.
            splits = [f"{first} {share}, {second} {count - share}" for share in range(count + 1)]
            return Issue(terms.name, splits, terms.description, count=count)
        return Issue(terms.name, [option.label for option in terms.options or ()], terms.description)

    def cells(self) -> dict[str, Cell]:
        cells = {}
        for index, terms in enumerate(self._terms):
            path = ("issues", index)
            if terms.divide:
                cells[f"{terms.name}: count"] = Cell((*path, "divide"))
            for role, about in enumerate(self.scenario.roles):
                name = f"{about.name}: {terms.name}"
                for place, option in enumerate(terms.options or ()):
                    cells[f"{name}: {option.label}"] = Cell((*path, "options", place, "points", role))
                if terms.points_each:
                    cells[name] = Cell((*path, "points_each", role))
                if terms.number and "zero_at" in self.scenario.terms["issues"][index]:
                    cells[f"{name}: zero at"] = Cell((*path, "zero_at", role))
        return cells

    def read_value(self, issue: Issue, value: Any) -> Any:
        """An item's value may also be the number that the first role gets."""
        if issue.span:
            return _read_number(issue.name, issue.span, value)
        if issue.count and str(value) in map(str, range(issue.count + 1)):
            return issue.values[int(value)]
        return super().read_value(issue, value)

    def describe_value(self, issue: Issue, value: Any) -> str:
        return issue.span.words(value) if issue.span else value

    def describe_to(self, role: int, issue: Issue, value: Any) -> str:
        if not issue.count:
            return self.describe_value(issue, value)
        own = share_of(role, issue, value)
        return _("you get %(own)d, they get %(other)d") % {"own": own, "other": issue.count - own}

    def terms_for(self, role: int, outcome: Outcome) -> list[tuple[str, str]]:
        return [(issue.name, self.describe_to(role, issue, outcome[issue.name])) for issue in self.issues]

    def _gain(self, role: int, index: int, value: Any) -> float:
        terms = self._terms[index]
        return terms.gain(role, value) if terms.number else super()._gain(role, index, value)

    def _value_worth(self, role: int, index: int, gain: float, slack: float) -> Any:
        terms = self._terms[index]
        if not (terms.number and terms.points_each and terms.points_each[role]):
            return super()._value_worth(role, index, gain, slack)
        units = POINTS_PER_UTILITY / terms.points_each[role]
        return terms.number.near(terms.zero_at[role] + gain * units, slack * abs(units))


def share_of(role: int, issue: Issue, value: str) -> int:
    """How many of a divided item the role gets."""
    firsts = issue.values.index(value)
    return len(issue.values) - 1 - firsts if role else firsts


def _gains(terms: IssuePoints, issue: Issue, role: int) -> list[float]:
    if terms.options:
        return [option.points[role] / POINTS_PER_UTILITY for option in terms.options]
    return [terms.gain(role, share_of(role, issue, v) if issue.count else v) for v in issue.values]


def _read_number(name: str, span: Span, value: Any) -> int | float:
    try:
        number = value if type(value) in (int, float) else read_amount(str(value)[:80], span.unit)
    except ValueError as error:
        raise InvalidOffer(f"{name}: {error}") from None
    if not span.holds(number):
        bounds = {field: span.words(getattr(span, field)) for field in ("low", "high", "step")}
        raise InvalidOffer(
            f"{name}: " + _("Write a number from %(low)s to %(high)s, in steps of %(step)s.") % bounds
        )
    return span.near(number)
