"""What the platform needs to know about a kind of negotiation. A domain never lists its outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from negotiation.domains.spans import Span
from negotiation.points import Scale
from negotiation.specs import ScenarioSpec
from parley.pools import Cell

__all__ = ["Domain"]

# A JSON value for each issue, by the issue's name.
Outcome = dict[str, Any]


class InvalidOffer(ValueError):
    """The text is shown to the person or model that made the offer."""


class Feature(StrEnum):
    """What only some domains have. Partners, drivers and tools list those that they need."""

    TABLE = "table"
    FRONTIER = "frontier"
    # NegMAS's negotiators can sort the whole product of the issues' values.
    LISTABLE = "listable"


@dataclass(frozen=True)
class Issue:
    """Public to both roles. `values` is every option, or a fair choice where others are valid too."""

    name: str
    values: Sequence[Any]
    description: str = ""
    # For a number that is typed.
    span: Span | None = None
    # For an item to divide, how many there are. Its values go from none for the first role to all.
    count: int | None = None


class IssueTable(NamedTuple):
    """An issue's part in an additive utility: `weight` times the entry for the chosen value."""

    weight: float
    scores: Sequence[float]


class FrontierPoint(NamedTuple):
    utilities: tuple[float, float]
    outcome: Outcome


class Download(NamedTuple):
    filename: str
    content_type: str
    content: bytes


class Domain(ABC):
    """A role is 0 or 1. The constructor raises `DocumentError` if it cannot read `scenario.terms`."""

    issues: Sequence[Issue]
    features: frozenset[Feature] = frozenset()
    # With `Feature.TABLE`, the most that an outcome is worth, whatever its issues add up to.
    ceiling: float | None = None
    scale = Scale()
    # A static ES module whose default export has the interface of negotiation/offer-fields.js.
    editor_module = "negotiation/offer-fields.js"

    def __init__(self, scenario: ScenarioSpec) -> None:
        self.scenario = scenario

    @abstractmethod
    def read_value(self, issue: Issue, value: Any) -> Any:
        """The value in its one spelling, or `InvalidOffer`."""

    @abstractmethod
    def utility(self, role: int, outcome: Outcome) -> float: ...

    @abstractmethod
    def best_outcome(self, role: int) -> Outcome: ...

    @abstractmethod
    def sample(self, role: int, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
        """Up to `count` different outcomes that are lawful for the role, with a utility in the band."""

    def utility_range(self, role: int) -> tuple[float, float]:
        return 0.0, 1.0

    def describe_value(self, issue: Issue, value: Any) -> str:
        return str(value)

    def describe_to(self, role: int, issue: Issue, value: Any) -> str:
        """The value as that role reads it."""
        return self.describe_value(issue, value)

    def cells(self) -> dict[str, Cell]:
        """The numbers of `scenario.terms` that a pool can draw, by their columns' names."""
        return {}

    def breaches(self, role: int, outcome: Outcome) -> list[str]:
        """How the outcome breaks the role's hard policy, in words. Nobody may offer or accept a breach."""
        return []

    def hard_limits(self, role: int) -> list[str]:
        return []

    def fixed_terms(self, role: int) -> list[str]:
        """What every deal has besides its issues, in sentences for that role."""
        return []

    def table(self, role: int) -> Sequence[IssueTable] | None:
        """With `Feature.TABLE`, one entry for each issue, whose scores follow its `values`."""
        return None

    def frontier(self) -> Sequence[FrontierPoint] | None:
        """With `Feature.FRONTIER`, the Pareto frontier. It reveals both utilities: staff only."""
        return None

    def editor_settings(self, role: int) -> dict[str, Any]:
        """Whatever else `editor_module` needs. The role's browser receives it."""
        return {}

    def agreement_download(self, outcome: Outcome) -> Download | None:
        return None

    def find_issue(self, name: str) -> Issue | None:
        """The issue of exactly this name, or else the only one that matches ignoring case."""
        loose = [issue for issue in self.issues if issue.name.casefold() == name.strip().casefold()]
        exact = (issue for issue in self.issues if issue.name == name)
        return next(exact, loose[0] if len(loose) == 1 else None)

    def validate(self, offer: Any) -> Outcome:
        """A whole offer in its one spelling, or `InvalidOffer`."""
        outcome = self.validate_part(offer)
        if missing := [issue.name for issue in self.issues if issue.name not in outcome]:
            raise InvalidOffer(_("The offer has no value for: %s.") % ", ".join(missing))
        return outcome

    def is_whole(self, offer: Outcome) -> bool:
        return len(offer) == len(self.issues)

    def validate_part(self, offer: Any) -> Outcome:
        if not isinstance(offer, Mapping):
            raise InvalidOffer("An offer must give a value for each issue.")
        outcome = {}
        for name, value in offer.items():
            issue = self.find_issue(str(name))
            if issue is None:
                known = ", ".join(issue.name for issue in self.issues)
                raise InvalidOffer(f'"{str(name)[:80]}" is not an issue. The issues are: {known}.')
            if issue.name in outcome:
                raise InvalidOffer(f'The offer has two values for "{issue.name}".')
            outcome[issue.name] = self.read_value(issue, value)
        return {issue.name: outcome[issue.name] for issue in self.issues if issue.name in outcome}

    def describe(self, outcome: Outcome) -> list[tuple[str, str]]:
        """Each issue's name with its value in words, in the issues' order."""
        return [(issue.name, self.describe_value(issue, outcome[issue.name])) for issue in self.issues]

    def terms_for(self, role: int, outcome: Outcome) -> list[tuple[str, str]]:
        """`describe`, as that role reads it."""
        return self.describe(outcome)
