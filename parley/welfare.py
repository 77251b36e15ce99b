"""Welfare measures over utility vectors, with one entry for each party. Needs no Django set-up."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

Utilities = Sequence[float]

# Sums of weighted values differ in their last bits with the order of addition.
TOLERANCE = 1e-9


def pareto_indices(points: Sequence[Utilities] | np.ndarray) -> list[int]:
    """Where the undominated points are, best for the first party first. Of equal points, one is kept."""
    if len(points) == 0:
        return []
    table = np.round(np.asarray(points, dtype=float), 9)
    remaining = np.lexsort(-table.T[::-1])
    if table.shape[1] == 2:
        second = table[remaining, 1]
        improves = np.concatenate(([True], second[1:] > np.maximum.accumulate(second)[:-1]))
        return remaining[improves].tolist()
    kept = []
    while len(remaining):
        kept.append(int(remaining[0]))
        remaining = remaining[(table[remaining] > table[remaining[0]]).any(axis=1)]
    return kept


def joint_gain(point: Utilities, reserved: Utilities) -> float:
    """What the parties gain together over walking away."""
    return sum(utility - floor for utility, floor in zip(point, reserved, strict=True))


def is_rational(point: Utilities, reserved: Utilities) -> bool:
    return all(utility >= floor - TOLERANCE for utility, floor in zip(point, reserved, strict=True))


def nash_product(point: Utilities, reserved: Utilities) -> float:
    """The product of the gains over the reserved values, or 0 if a party loses."""
    return math.prod(max(0.0, utility - floor) for utility, floor in zip(point, reserved, strict=True))


def nash_point(frontier: Iterable[Utilities], reserved: Utilities) -> Utilities | None:
    """The point with the largest Nash product, or None if each one is below somebody's reserved value."""
    rational = (point for point in frontier if is_rational(point, reserved))
    return max(rational, key=lambda point: nash_product(point, reserved), default=None)


def distance_to_frontier(point: Utilities, frontier: Iterable[Utilities]) -> float:
    """The Euclidean distance to the nearest point of the frontier."""
    return min(math.dist(point, other) for other in frontier)
