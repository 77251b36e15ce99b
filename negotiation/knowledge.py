"""The parts of a seat's knowledge, which a study can hide, or split between a person and their assistant."""

from enum import StrEnum


class Fact(StrEnum):
    # How much is at stake in each issue, and how the options rank within it.
    WEIGHTS = "weights"
    VALUES = "values"
    RESERVED_VALUE = "reserved_value"
    # The person's own. They always have it.
    BRIEF = "brief"
    # What a whole offer is worth.
    TOTAL = "total"
    STEPS = "steps"


EVERYTHING = frozenset(Fact)
TABLE = frozenset({Fact.WEIGHTS, Fact.VALUES})
PAYOFFS = TABLE | {Fact.RESERVED_VALUE}
COMPARISON = frozenset({Fact.TOTAL, Fact.RESERVED_VALUE})


def facts_from(parts: tuple[Fact, ...]) -> frozenset[Fact]:
    """A total would give the rest of the table away."""
    return frozenset(parts) | ({Fact.TOTAL} if TABLE.issubset(parts) else set())
