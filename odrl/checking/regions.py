"""Sets of uses, as unions of boxes. A box limits some axes, and leaves every other free.

One operand has a separate axis for each kind of value and each unit, and a yes-or-no axis for each term
that cannot be decided. Treating those as unrelated can only make `covers` and `is_disjoint` say no. For
`surely_meets` it could make a false yes, so that function looks out for them.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeAlias

from odrl.checking.sets import Ranges, ValueSet, is_within, join
from odrl.policies.model import PolicyError

MAX_BOXES = 1_024
MAX_COMPARISONS = 100_000
UNKNOWN_OPERAND = ""


class Axis(NamedTuple):
    operand: str
    scale: Hashable


class Box(NamedTuple):
    limits: dict[Axis, ValueSet]
    required: tuple[tuple[Axis, ValueSet], ...] = ()
    """The labels of each `isAllOf`, one by one."""


Region: TypeAlias = tuple[Box, ...]
EVERYTHING: Region = (Box({}),)


def intersect(one: Region, other: Region) -> Region:
    if one is EVERYTHING or other is EVERYTHING:
        return other if one is EVERYTHING else one
    _check_size(0, len(one) * len(other))
    boxes = tuple(box for left in one for right in other if (box := _meet(left, right)) is not None)
    _check_size(len(boxes), 0)
    return boxes


def unite(regions: Iterable[Region]) -> Region:
    """The union. Boxes on the same single axis merge, so that a long `or` of labels stays one box."""
    boxes = []
    by_axis: dict[Axis, ValueSet] = {}
    for region in regions:
        for box in region:
            if len(box.limits) == 1 and not box.required:
                [(axis, values)] = box.limits.items()
                by_axis[axis] = join(by_axis[axis], values) if axis in by_axis else values
            else:
                boxes.append(box)
    for axis, values in by_axis.items():
        boxes.append(Box({} if values.complement().is_empty() else {axis: values}))
    _check_size(len(boxes), 0)
    return tuple(boxes)


def subtract(region: Region, removed: Region) -> Region:
    comparisons = 0
    for hole in removed:
        comparisons += len(region)
        region = tuple(piece for box in region for piece in _outside(box, hole))
        _check_size(len(region), comparisons)
    return region


def covers(outer: Region, inner: Region) -> bool:
    if len(outer) != 1:
        return not subtract(inner, outer)
    for axis, values in outer[0].limits.items():
        for box in inner:
            if not (
                is_within(box.limits[axis], values) if axis in box.limits else values.complement().is_empty()
            ):
                return False
    return True


def is_disjoint(one: Region, other: Region) -> bool:
    return not intersect(one, other)


def surely_meets(agreed: Region, hard: Region) -> bool:
    """Whether some use lies in both, whatever the terms that cannot be decided turn out to mean."""
    _check_size(0, len(agreed) * len(hard))
    return any(_surely_meets(box, limit) for box in agreed for limit in hard)


def satisfied_by(agreed: Region, hard: Region) -> Region:
    """The alternatives of `hard`, less those whose `isAllOf` names a label that `agreed` lacks."""
    if len(hard) == 1 and not hard[0].required:
        return hard
    return tuple(
        box
        for box in hard
        if all(surely_meets(agreed, intersect((box,), (Box({axis: label}),))) for axis, label in box.required)
    )


def only(region: Region, operand: str) -> Region:
    """What the region says about one operand."""
    return tuple(
        Box(
            {axis: values for axis, values in box.limits.items() if axis.operand == operand},
            tuple(pair for pair in box.required if pair[0].operand == operand),
        )
        for box in region
    )


def operands(region: Region) -> list[str]:
    return list(dict.fromkeys(axis.operand for box in region for axis in box.limits))


def _meet(one: Box, other: Box) -> Box | None:
    limits = dict(one.limits)
    for axis, values in other.limits.items():
        if axis in limits:
            values = values.meet(limits[axis])
            if values.is_empty():
                return None
        limits[axis] = values
    return Box(limits, one.required + other.required)


def _outside(box: Box, hole: Box) -> list[Box]:
    pieces = []
    rest = dict(box.limits)
    for axis, values in hole.limits.items():
        outside, inside = values.complement(), values
        if axis in rest:
            outside, inside = rest[axis].meet(outside), rest[axis].meet(values)
            if inside.is_empty():
                return [box]
        if not outside.is_empty():
            pieces.append(Box(rest | {axis: outside}, box.required))
        rest[axis] = inside
    return pieces


def _surely_meets(agreed: Box, hard: Box) -> bool:
    both = _meet(agreed, hard)
    if both is None:
        return False
    differing: dict[str, list[Axis]] = {}
    for axis, values in both.limits.items():
        if axis.operand == "count" and isinstance(values, Ranges) and not values.has_whole_number():
            return False
        if agreed.limits.get(axis) != hard.limits.get(axis):
            differing.setdefault(axis.operand, []).append(axis)
    return not any(
        axis in agreed.limits
        and not (axis in hard.limits and is_within(hard.limits[axis], agreed.limits[axis]))
        for operand, axes in differing.items()
        if len(axes) > 1 or operand == UNKNOWN_OPERAND
        for axis in axes
    )


def _check_size(boxes: int, comparisons: int) -> None:
    if boxes > MAX_BOXES or comparisons > MAX_COMPARISONS:
        raise PolicyError(
            f"the logical constraints and overlapping rules expand to more than {MAX_BOXES:,} alternatives, "
            f"or take more than {MAX_COMPARISONS:,} comparisons. Use fewer `or` and `xone` in one rule."
        )
