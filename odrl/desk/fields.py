"""One issue of a contract: its values as JSON, as ODRL and in words, and a role's limit on them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from negotiation.domains.additive import match_option
from negotiation.domains.base import InvalidOffer, Issue
from odrl.bargaining.steps import jaccard, with_labels
from odrl.desk import wording
from odrl.outcomes.dimensions import Dimension, Option
from odrl.policies.model import Constraint, Rule
from odrl.policies.values import label, labels

MOST_LABELS_TO_COMBINE = 5


@dataclass(frozen=True)
class FieldLimit:
    """What a hard policy leaves of one issue. It is private to its role."""

    allows: Callable[[Any], bool]
    # Empty where every value is allowed.
    words: str
    # A fair spread of the allowed values.
    options: Sequence[Any]
    settings: dict[str, Any] = field(default_factory=dict)


class Field(ABC):
    issue: Issue
    # Each role's opening value.
    openings: tuple[Any, Any]

    def __init__(self, name: str, dimension: Dimension) -> None:
        self.name, self.dimension = name, dimension

    @abstractmethod
    def read(self, value: Any) -> Any:
        """The value in its one spelling, or `InvalidOffer`."""

    @abstractmethod
    def describe(self, value: Any) -> str: ...

    @abstractmethod
    def to_option(self, value: Any) -> Option: ...

    @abstractmethod
    def from_option(self, option: Option) -> Any:
        """The nearest value, or None if the term has no place on this issue."""

    @abstractmethod
    def worth(self, role: int, value: Any) -> float:
        """From 0 to 1: how near the value is to the role's opening."""

    @abstractmethod
    def limit(self, is_lawful: Callable[[Any], bool], start: Any, hard: Sequence[Constraint]) -> FieldLimit:
        """Finds the limit by trying values. `start` is lawful, and `hard` suggests where the edges are."""

    @abstractmethod
    def settings(self, role: int) -> dict[str, Any]:
        """What the role's editor needs."""


class Choice(Field):
    """One side's term or the other's, or a rule that is in or out."""

    def __init__(self, name: str, dimension: Dimension, ends: tuple[Option, Option]) -> None:
        super().__init__(name, dimension)
        first, second = map(self._words, ends)
        self.openings = (first, second) if first != second else (f"{first} (A)", f"{second} (B)")
        self._options = dict(zip(self.openings, ends, strict=True))
        self.issue = Issue(name, sorted(self._options))

    def _words(self, option: Option) -> str:
        if self.dimension.kind == "rule":
            return "included" if option else "left out"
        return wording.clause(option) if isinstance(option, Constraint) else "no such condition"

    def read(self, value: Any) -> str:
        return match_option(self.issue, value)

    def describe(self, value: Any) -> str:
        rule = self._options[value]
        conditions = wording.clauses(rule) if isinstance(rule, Rule) else []
        return ", ".join([value, *conditions])

    def to_option(self, value: Any) -> Option:
        return self._options[value]

    def from_option(self, option: Option) -> str | None:
        if self.dimension.kind == "rule":
            return self._words(option)
        return next((value for value, term in self._options.items() if term == option), None)

    def worth(self, role: int, value: Any) -> float:
        return float(value == self.openings[role])

    def limit(self, is_lawful: Callable[[Any], bool], start: Any, hard: Sequence[Constraint]) -> FieldLimit:
        allowed = list(filter(is_lawful, self.issue.values)) or [start]
        barred = [value for value in self.issue.values if value not in allowed]
        words = f"must be “{allowed[0]}”" if barred else ""
        return FieldLimit(allowed.__contains__, words, allowed, {"barred": barred})

    def settings(self, role: int) -> dict[str, Any]:
        lead = "This rule is" if self.dimension.kind == "rule" else f"{self.name}:"
        return {
            "kind": "one",
            "lead": lead,
            "options": list(self.issue.values),
            "wanted": [self.openings[role]],
        }


class Labels(Field):
    """Some of the labels that the openings name, or just one where the provider's term allows no more."""

    def __init__(self, name: str, dimension: Dimension, ours: Constraint, theirs: Constraint) -> None:
        super().__init__(name, dimension)
        self._term = ours
        self._is_single = ours.operator in ("eq", "neq") and len(ours.values) == 1
        values = {label(value): value for value in theirs.values + ours.values}
        names = {key: wording.label_words(value) for key, value in values.items()}
        if len(set(names.values())) < len(names):
            names = {key: value.expanded or value.text for key, value in values.items()}
        self._names = names
        self._values = {names[key]: value for key, value in values.items()}
        # In the order of the alphabet, which does not tell who asked for which.
        self.known = sorted(self._values, key=lambda name: (name.casefold(), name))
        self._wanted = [self._in_order({names[key] for key in labels(term)}) for term in (ours, theirs)]
        first, second = (wanted[:1] if self._is_single else wanted for wanted in self._wanted)
        self.openings = first, second
        how_many = "exactly one" if self._is_single else "one or more"
        self.issue = Issue(name, self._spread([]), f"A list with {how_many} of: {', '.join(self.known)}.")

    def _in_order(self, members: set[str]) -> list[str]:
        return [name for name in self.known if name in members]

    def _spread(self, around: list[str]) -> list[list[str]]:
        sizes = range(1, len(self.known) + 1) if len(self.known) <= MOST_LABELS_TO_COMBINE else [1]
        sets = [members for size in sizes for members in combinations(self.known, size)]
        sets += [tuple(self._in_order(set(around) ^ {name})) for name in self.known]
        sets += [tuple(around), tuple(self.known)]
        most = 1 if self._is_single else len(self.known)
        return [list(members) for members in dict.fromkeys(sets) if 0 < len(members) <= most]

    def read(self, value: Any) -> list[str]:
        if isinstance(value, str) and value not in self._values:
            value = re.split(r",\s*|\s+(?:or|and)\s+", value.removeprefix(self._operator))
        each = Issue(self.name, self.known)
        members = {match_option(each, name) for name in (value if isinstance(value, list) else [value])}
        if not members or (self._is_single and len(members) > 1):
            raise InvalidOffer(f"{self.name}: choose {'exactly' if self._is_single else 'at least'} one.")
        return self._in_order(members)

    @property
    def _operator(self) -> str:
        return f"{wording.operator_words(self._term)} ".lstrip()

    @property
    def _conjunction(self) -> str:
        return "and" if self._term.operator == "isAllOf" else "or"

    def describe(self, value: Any) -> str:
        return self._operator + wording.listed(value, self._conjunction)

    def to_option(self, value: Any) -> Option:
        return with_labels(self._term, (self._values[name] for name in value))

    def from_option(self, option: Option) -> list[str] | None:
        keys = labels(option) if isinstance(option, Constraint) else frozenset()
        members = self._in_order({name for key, name in self._names.items() if key in keys})
        return (members[:1] if self._is_single else members) or None

    def worth(self, role: int, value: Any) -> float:
        if self._is_single:
            return float(value[0] in self._wanted[role])
        return jaccard(frozenset(value), frozenset(self._wanted[role]))

    def limit(self, is_lawful: Callable[[Any], bool], start: Any, hard: Sequence[Constraint]) -> FieldLimit:
        kept = set() if self._is_single else set(start)
        barred = [name for name in self.known if not is_lawful(self._in_order(kept | {name}))]
        free = [name for name in self.known if name not in barred]
        enough = [name for name in free if is_lawful([name])]
        needed = [] if enough else [n for n in free if not is_lawful([other for other in free if other != n])]
        one_of = enough if enough != free else []
        verb = "exclude" if self._operator else "include"
        parts = [
            f"{words} {wording.listed(names, conjunction)}"
            for words, names, conjunction in (
                (f"must not {verb}", barred, "or"),
                (f"must {verb}", one_of, "or"),
                (f"must {verb}", needed, "and"),
            )
            if names
        ]

        def allows(value: list[str]) -> bool:
            members = set(value)
            has_one = not one_of or not members.isdisjoint(one_of)
            return has_one and members.isdisjoint(barred) and members.issuperset(needed)

        options = list(filter(allows, self._spread(start))) or [start]
        return FieldLimit(
            allows, ", and ".join(parts), options, {"barred": barred, "needed": needed, "one_of": one_of}
        )

    def settings(self, role: int) -> dict[str, Any]:
        lead, _ = wording.around(self._term.operand)
        how_many = (
            "" if self._is_single or self._operator else {"or": "any of", "and": "all of"}[self._conjunction]
        )
        return {
            "kind": "one" if self._is_single else "some",
            "listed": True,
            "lead": " ".join(filter(None, (lead, self._operator.strip(), how_many))),
            "options": self.known,
            "wanted": self._wanted[role],
        }
