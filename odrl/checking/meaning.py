"""The uses that a constraint or a rule covers."""

from functools import lru_cache, reduce
from typing import NamedTuple

from odrl.checking.regions import EVERYTHING, UNKNOWN_OPERAND, Axis, Box, Region, intersect, subtract, unite
from odrl.checking.sets import AFTER, BEFORE, Cut, Labels, Ranges, ValueSet, spans
from odrl.policies.model import Condition, Constraint, Logical, Named, Reference, Rule, Value
from odrl.policies.values import Quantity, is_decidable, label, labels, point, quantity
from odrl.policies.vocabulary import BOUNDS, EXCLUSIONS, UPPER_BOUNDS

_HOLDS = Labels(False, frozenset({"holds"}))


class Calendar(NamedTuple):
    """One way to read dates beside times of day, and months beside days."""

    whole_days: bool = True
    long_months: bool = False


USUAL = Calendar()


@lru_cache(maxsize=4096)
def rule_region(rule: Rule, calendar: Calendar = USUAL) -> Region:
    """The uses that a rule with a single action covers, apart from which action that is."""
    region = all_of(rule.constraints + rule.actions[0].refinements, calendar)
    for relation, entities in rule.relations:
        region = intersect(region, unite(_entity_region(relation, entity, calendar) for entity in entities))
    return region


def all_of(conditions: tuple[Condition, ...], calendar: Calendar = USUAL) -> Region:
    if len(conditions) == 1:
        return _region(conditions[0], calendar)
    return reduce(intersect, [_region(condition, calendar) for condition in conditions], EVERYTHING)


def identity(entity: Named) -> str:
    return entity.name or dict(entity.extras).get("source", repr(entity.extras)).strip('"')


def _entity_region(relation: str, entity: Named, calendar: Calendar) -> Region:
    named = Box({Axis(relation, "label"): Labels(False, frozenset({identity(entity)}))})
    return intersect((named,), all_of(entity.refinements, calendar))


@lru_cache(maxsize=16_384)
def _region(condition: Condition, calendar: Calendar) -> Region:
    if isinstance(condition, Reference):
        return (Box({Axis(UNKNOWN_OPERAND, condition.uid): _HOLDS}),)
    if isinstance(condition, Logical):
        return _logical_region(condition, calendar)
    if not is_decidable(condition):
        term = (condition.operator, labels(condition), condition.unit, condition.by_reference)
        return (Box({Axis(condition.operand, term): _HOLDS}),)
    if condition.operator in BOUNDS and (bound := quantity(condition.values[0])):
        start, end = _extent(bound, calendar)
        cut = start if condition.operator in ("lt", "gteq") else end
        axis = Axis(condition.operand, (bound.scale, condition.unit))
        return (Box({axis: Ranges(condition.operator in UPPER_BOUNDS, (cut,))}),)
    named = _sets(condition, condition.values, calendar)
    if condition.operator in EXCLUSIONS:
        return (Box({axis: values.complement() for axis, values in named.items()}),)
    each = condition.values if condition.operator == "isAllOf" else ()
    required = [pair for value in each for pair in _sets(condition, (value,), calendar).items()]
    return tuple(
        Box({axis: values}, tuple(pair for pair in required if pair[0] == axis))
        for axis, values in named.items()
    )


def _logical_region(logical: Logical, calendar: Calendar) -> Region:
    if logical.connective in ("and", "andSequence"):
        return all_of(logical.members, calendar)
    branches = [_region(member, calendar) for member in logical.members]
    if logical.connective == "or":
        return unite(branches)
    once: Region = ()
    seen: Region = ()
    for branch in branches:
        once = unite([subtract(once, branch), subtract(branch, seen)])
        seen = unite([seen, branch])
    return once


def _sets(constraint: Constraint, values: tuple[Value, ...], calendar: Calendar) -> dict[Axis, ValueSet]:
    names = frozenset(label(value) for value in values if point(value) is None)
    stretches: dict[str, list[tuple[Cut, Cut]]] = {}
    for found in filter(None, map(point, values)):
        stretches.setdefault(found.scale, []).append(_extent(found, calendar))
    sets: dict[Axis, ValueSet] = {
        Axis(constraint.operand, (scale, constraint.unit)): spans(parts) for scale, parts in stretches.items()
    }
    if names:
        scale = ("label", constraint.unit) if constraint.unit else "label"
        sets[Axis(constraint.operand, scale)] = Labels(False, names)
    return sets


def _extent(found: Quantity, calendar: Calendar) -> tuple[Cut, Cut]:
    if found.scale == "instant" and found.slack and calendar.whole_days:
        return (found.amount, BEFORE), (found.amount + found.slack, BEFORE)
    amount = found.amount + (found.slack if found.scale == "duration" and calendar.long_months else 0)
    return (amount, BEFORE), (amount, AFTER)
