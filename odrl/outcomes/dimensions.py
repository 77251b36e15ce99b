"""The values that one issue can take between two openings."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Literal

from odrl.bargaining.issues import RuleKey, are_comparable
from odrl.bargaining.steps import between, jaccard, measure, with_labels, with_value
from odrl.policies.model import Constraint, Rule, Value
from odrl.policies.sentences import describe_condition, describe_rule
from odrl.policies.values import label, labels, position

MOST_FREE_LABELS = 10

Option = Constraint | Rule | None


@dataclass(frozen=True)
class Dimension:
    """One issue of the grid. An outcome gives it an index into `options`."""

    name: str
    kind: Literal["ordered", "labels", "choice", "rule"]
    """A "choice" is between the two sides' terms as they are, and a "rule" is in or out."""
    rule: RuleKey
    operand: str | None
    options: tuple[Option, ...]
    """None leaves the term or the rule out."""
    provider: int
    consumer: int
    """Where each side opens."""

    def describe(self, level: int) -> str:
        option = self.options[level]
        if option is None:
            return "left out"
        return describe_rule(option) if isinstance(option, Rule) else describe_condition(option)

    def similarity(self, one: int, other: int) -> float:
        """From 0 to 1: linear across the grid, and Jaccard for labels."""
        if self.kind == "ordered":
            span = self._amounts[-1] - self._amounts[0]
            return 1 - abs((self._amounts[one] - self._amounts[other]) / span) if span else 1.0
        return (
            jaccard(self._labels[one], self._labels[other]) if self.kind == "labels" else float(one == other)
        )

    def snap(self, option: Option) -> int:
        """The nearest level. A term that lies nowhere on this dimension gets the provider's."""
        if option in self._levels:
            return self._levels[option]
        if isinstance(option, Rule):
            return self.options.index(None) ^ 1
        if self.kind == "ordered":
            first = self.options[0]
            if not (
                option
                and isinstance(first, Constraint)
                and position(option)
                and are_comparable(first, option)
            ):
                return self.provider
            amount = float(measure(option.values[0]).amount)
            gaps = [abs(other - amount) for other in self._amounts]
            return gaps.index(min(gaps))
        levels = [
            level
            for level, term in enumerate(self.options)
            if option and isinstance(term, Constraint) and are_comparable(term, option)
        ]
        if option is None or not levels:
            return self.provider
        return max(levels, key=lambda level: jaccard(self._labels[level], labels(option)))

    @cached_property
    def _levels(self) -> dict[Option, int]:
        return {option: level for level, option in enumerate(self.options)}

    @cached_property
    def _amounts(self) -> list[float]:
        return [
            float(measure(term.values[0]).amount) for term in self.options if isinstance(term, Constraint)
        ]

    @cached_property
    def _labels(self) -> list[frozenset[str]]:
        return [labels(term) if isinstance(term, Constraint) else frozenset() for term in self.options]


@lru_cache(maxsize=1024)
def term_dimension(
    name: str, rule: RuleKey, ours: Constraint | None, theirs: Constraint | None, levels: int
) -> Dimension:
    """The dimension from the provider's term to the consumer's, written with the provider's operator."""
    operand = next(term.operand for term in (ours, theirs) if term)
    if ours and theirs and position(ours) and position(theirs) and are_comparable(ours, theirs):
        shares = (step / (levels - 1) for step in range(levels))
        values = dict.fromkeys(between(operand, ours.values[0], theirs.values[0], share) for share in shares)
        terms = tuple(with_value(ours, value) for value in values)
        return Dimension(name, "ordered", rule, operand, terms, 0, len(terms) - 1)
    if ours and theirs and _are_labels(ours, theirs):
        sets = _label_sets(ours, theirs)
        terms = tuple(with_labels(ours, members) for members in sets)
        provider, consumer = (
            max(range(len(terms)), key=lambda level: jaccard(labels(terms[level]), labels(opening)))
            for opening in (ours, theirs)
        )
        return Dimension(name, "labels", rule, operand, terms, provider, consumer)
    return Dimension(name, "choice", rule, operand, (ours, theirs), 0, 1)


def _are_labels(ours: Constraint, theirs: Constraint) -> bool:
    return are_comparable(ours, theirs) or not (
        position(ours) or position(theirs) or ours.unit != theirs.unit
    )


def _label_sets(ours: Constraint, theirs: Constraint) -> list[tuple[Value, ...]]:
    known = list({label(value): value for value in theirs.values + ours.values}.values())
    known.sort(key=lambda value: (label(value) not in labels(ours), label(value) in labels(theirs)))
    if ours.operator in ("eq", "neq") and len(ours.values) == 1:
        return [(value,) for value in known]
    if len(known) <= MOST_FREE_LABELS:
        return [members for size in range(1, len(known) + 1) for members in combinations(known, size)]
    # Too many subsets to list: take in the consumer's labels one at a time, then give up the provider's.
    own = len(labels(ours))
    ours_alone = len(labels(ours) - labels(theirs))
    grown = [tuple(known[:end]) for end in range(own, len(known) + 1)]
    return grown + [tuple(known[start:]) for start in range(1, ours_alone + 1)]
