"""What becomes of a hard policy when it is squeezed into one number, a floor on utility."""

from typing import NamedTuple

from odrl.checking import Role
from odrl.outcomes.space import LawfulGrid

_TOLERANCE = 1e-9


class Floors(NamedTuple):
    worst_lawful: float
    """The utility of the worst lawful deal. Every lawful deal clears it."""
    faithful: float
    """The lowest floor that no unlawful deal clears."""

    @property
    def admits_breach(self) -> bool:
        """Whether an unlawful deal clears `worst_lawful`."""
        return self.faithful > self.worst_lawful + _TOLERANCE


def floors_of(grid: LawfulGrid, role: Role) -> Floors:
    values = _values(grid, role)
    worst, breaches = 0.0, []
    for index, levels in enumerate(values):
        lawful = set(grid.levels(index))
        worst += min((levels[level] for level in lawful), default=1.0)
        # The best unlawful deal breaks one issue, and has the opening on all others.
        breaches += [len(values) - 1 + value for level, value in enumerate(levels) if level not in lawful]
    return Floors(worst / len(values), max(breaches) / len(values) + _TOLERANCE if breaches else 0.0)


def reserved_value_of(setting: float | str, grid: LawfulGrid, role: Role) -> float:
    """A config's `reserved_value`, which is a number or the name of a floor."""
    return getattr(floors_of(grid, role), setting) if isinstance(setting, str) else setting


def faithful_floors_leave_a_deal(provider: LawfulGrid, consumer: LawfulGrid) -> bool:
    """Whether any outcome clears both. Builds the frontier of what each side gives up, issue by issue."""
    ours, theirs = _values(provider, "assigner"), _values(consumer, "assignee")
    our_room = (1 - floors_of(provider, "assigner").faithful) * len(ours)
    their_room = (1 - floors_of(consumer, "assignee").faithful) * len(ours)
    frontier = [(0.0, 0.0)]
    for values in zip(ours, theirs, strict=True):
        losses = sorted(
            (lost + 1 - one, given + 1 - other)
            for one, other in zip(*values, strict=True)
            for lost, given in frontier
        )
        frontier = []
        for lost, given in losses:
            if lost <= our_room and given <= (frontier[-1][1] - _TOLERANCE if frontier else their_room):
                frontier.append((lost, given))
    return bool(frontier)


def _values(grid: LawfulGrid, role: Role) -> list[list[float]]:
    return [
        [dimension.similarity(level, best) for level in range(len(dimension.options))]
        for dimension, best in zip(grid.space.dimensions, grid.space.opening(role), strict=True)
    ]
