"""Sets of values of one operand, closed under intersection and complement."""

import math
from typing import Any, NamedTuple, TypeAlias

from odrl.policies.values import Amount

# A place between values on a line: (x, BEFORE) lies just under x, and (x, AFTER) just over it.
Cut: TypeAlias = tuple[Amount, int]
BEFORE, AFTER = 0, 1


class Ranges(NamedTuple):
    """Part of a line. Membership starts as `from_start` says, and flips at each cut."""

    from_start: bool
    cuts: tuple[Cut, ...]

    def complement(self) -> "Ranges":
        return Ranges(not self.from_start, self.cuts)

    def meet(self, other: "Ranges") -> "Ranges":
        (in_mine, mine), (in_theirs, theirs) = self, other
        if len(mine) == len(theirs) == 1:
            if in_mine == in_theirs:
                return self if (mine < theirs) == in_mine else other
            start, end = (theirs, mine) if in_mine else (mine, theirs)
            return Ranges(False, start + end if start < end else ())
        return self._sweep(other)

    def _sweep(self, other: "Ranges") -> "Ranges":
        mine, theirs = set(self.cuts), set(other.cuts)
        in_mine, in_theirs = self.from_start, other.from_start
        cuts = []
        for cut in sorted(mine | theirs):
            was_inside = in_mine and in_theirs
            in_mine ^= cut in mine
            in_theirs ^= cut in theirs
            if was_inside != (in_mine and in_theirs):
                cuts.append(cut)
        return Ranges(self.from_start and other.from_start, tuple(cuts))

    def is_empty(self) -> bool:
        return not (self.from_start or self.cuts)

    def has_whole_number(self) -> bool:
        if self.from_start or len(self.cuts) % 2:
            return True
        return any(
            (math.floor(low) + 1 if side == AFTER else math.ceil(low), BEFORE) < high
            for (low, side), high in zip(self.cuts[::2], self.cuts[1::2], strict=True)
        )


class Labels(NamedTuple):
    """The named labels, or all others. There is always a label that no document names."""

    all_but: bool
    names: frozenset[str]

    def complement(self) -> "Labels":
        return Labels(not self.all_but, self.names)

    def meet(self, other: "Labels") -> "Labels":
        if self.all_but:
            return Labels(True, self.names | other.names) if other.all_but else other.meet(self)
        return Labels(False, self.names - other.names if other.all_but else self.names & other.names)

    def is_empty(self) -> bool:
        return not (self.all_but or self.names)


# Ranges or Labels. Two sets are only ever combined on one axis, where they are of the same class.
ValueSet: TypeAlias = Any


def join(one: ValueSet, other: ValueSet) -> ValueSet:
    return one.complement().meet(other.complement()).complement()


def is_within(inner: ValueSet, outer: ValueSet) -> bool:
    return inner.meet(outer.complement()).is_empty()


def spans(stretches: list[tuple[Cut, Cut]]) -> Ranges:
    """The union of stretches, each given by its two ends."""
    cuts: list[Cut] = []
    for start, end in sorted(stretches):
        if cuts and start <= cuts[-1]:
            cuts[-1] = max(cuts[-1], end)
        else:
            cuts += [start, end]
    return Ranges(False, tuple(cuts))
