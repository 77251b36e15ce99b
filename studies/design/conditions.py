"""Crossing factors into cells, and ordering the conditions that vary within a participant."""

from itertools import product

from studies.design.document import Design
from studies.design.items import OnlyFor

# A level's name for each of some factors.
Levels = dict[str, str]


def crossed(design: Design, *, within: bool) -> list[Levels]:
    """Every combination of levels. With no such factor there is one, which is empty."""
    factors = [factor for factor in design.factors if factor.within == within]
    return [
        {factor.name: level.name for factor, level in zip(factors, levels, strict=True)}
        for levels in product(*(factor.levels for factor in factors))
    ]


def label_of(levels: Levels) -> str:
    return ", ".join(f"{factor}={level}" for factor, level in sorted(levels.items()))


def balanced_latin_square(size: int) -> list[list[int]]:
    """Williams's design: each condition is in each position, and follows each other, equally often."""
    first = [(step + 1) // 2 if step % 2 else -(step // 2) % size for step in range(size)]
    rows = [[(entry + shift) % size for entry in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def orders(design: Design) -> list[list[Levels]]:
    conditions = crossed(design, within=True)
    return [[conditions[index] for index in row] for row in balanced_latin_square(len(conditions))]


def applies(only_for: OnlyFor, levels: Levels) -> bool:
    return all(levels.get(factor) in names for factor, names in only_for.items())
