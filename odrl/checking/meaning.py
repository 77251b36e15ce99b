"""The uses that a constraint or a rule covers."""

from functools import lru_cache, reduce
from typing import NamedTuple

from odrl.checking.regions import EVERYTHING, UNKNOWN_OPERAND, Axis, Box, Region, intersect, subtract, unite
from odrl.checking.sets import AFTER, BEFORE, Cut, Labels, Ranges, ValueSet, spans
from odrl.policies.model import (
    Condition,
    Constraint,
    Logical,
    Named,
    Reference,
    Rule,
    Value,
    conjuncts,
    leaves,
    own_conditions,
)
from odrl.policies.properties import unknown_in
from odrl.policies.values import Quantity, is_decidable, label, labels, point, quantity
from odrl.policies.vocabulary import BOUNDS, EXCLUSIONS, MULTIPLIED, MULTIPLIERS, UPPER_BOUNDS

_HOLDS = Labels(False, frozenset({"holds"}))


class Convention(NamedTuple):
    """One way to read dates beside times of day, months beside days, and numbers beside labels."""

    whole_days: bool = True
    long_months: bool = False
    codes: frozenset[str] = frozenset()
    """The operands whose numbers are labels like any other, as in the versions "2" and "beta"."""
    multiplies: bool = True
    """Whether `unitOfCount` and `timeInterval` are part of an amount, or operands like any other."""


USUAL = Convention()


@lru_cache(maxsize=4096)
def rule_region(rule: Rule, convention: Convention = USUAL) -> Region:
    """The uses that a rule with a single action covers, apart from which action that is."""
    conditions = own_conditions(rule)
    if convention.multiplies and (per := multipliers(rule)):
        conditions = _multiplied(conditions, per)
    region = all_of(conditions, convention)
    if unknowns := unknown_in(rule):
        region = intersect(region, (Box({Axis(UNKNOWN_OPERAND, each): _HOLDS for each in sorted(unknowns)}),))
    for relation, entities in rule.relations:
        region = intersect(region, unite(_entity_region(relation, entity, convention) for entity in entities))
    return region


def all_of(conditions: tuple[Condition, ...], convention: Convention = USUAL) -> Region:
    if len(conditions) == 1:
        return _region(conditions[0], convention)
    return reduce(intersect, [_region(condition, convention) for condition in conditions], EVERYTHING)


def identity(entity: Named) -> str:
    return entity.name or dict(entity.extras).get("source", repr(entity.extras)).strip('"')


def _entity_region(relation: str, entity: Named, convention: Convention) -> Region:
    named = Box({Axis(relation, "label"): Labels(False, frozenset({identity(entity)}))})
    # A refinement picks which assets or parties are meant. It is no limit on their use.
    picked = tuple(
        Box(
            {_axis_of(relation, axis): values for axis, values in box.limits.items()},
            tuple((_axis_of(relation, axis), values) for axis, values in box.required),
        )
        for box in all_of(entity.refinements, convention)
    )
    return intersect((named,), picked)


def _axis_of(relation: str, axis: Axis) -> Axis:
    if axis.operand == UNKNOWN_OPERAND:
        return Axis(UNKNOWN_OPERAND, (relation, axis.scale))
    return Axis(f"{relation}'s {axis.operand}", axis.scale)


def multipliers(rule: Rule) -> list[Constraint]:
    """The terms that multiply the rule's count or price, if it has one."""
    terms = [leaf for leaf in leaves(own_conditions(rule)) if isinstance(leaf, Constraint)]
    found = [term for term in terms if term.operand in MULTIPLIERS]
    return found if found and any(term.operand in MULTIPLIED for term in terms) else []


def _multiplied(conditions: tuple[Condition, ...], per: list[Constraint]) -> tuple[Condition, ...]:
    """Makes the multipliers part of each amount's unit, so that they must match as units do."""
    measure = sorted({_essentials(term) for term in per})

    def measured(condition: Condition) -> Condition:
        if isinstance(condition, Logical):
            return condition._replace(members=tuple(map(measured, condition.members)))
        if isinstance(condition, Constraint) and condition.operand in MULTIPLIED:
            return condition._replace(unit=f"{condition.unit} per {measure}")
        return condition

    return tuple(measured(condition) for condition in conjuncts(conditions) if condition not in per)


def _essentials(term: Constraint) -> str:
    is_point = term.operator in ("isAnyOf", "isAllOf") and term.listed and len(labels(term)) == 1
    operator = "eq" if is_point else term.operator
    return repr((term.operand, operator, sorted(labels(term)), term.unit, term.by_reference))


@lru_cache(maxsize=16_384)
def _region(condition: Condition, convention: Convention) -> Region:
    if isinstance(condition, Reference):
        return (Box({Axis(UNKNOWN_OPERAND, condition.uid): _HOLDS}),)
    if isinstance(condition, Logical):
        return _logical_region(condition, convention)
    if not is_decidable(condition):
        term = (condition.operator, labels(condition), condition.unit, condition.by_reference)
        return (Box({Axis(condition.operand, term): _HOLDS}),)
    if condition.operator in BOUNDS and (bound := quantity(condition.values[0])):
        start, end = _extent(bound, convention)
        cut = start if condition.operator in ("lt", "gteq") else end
        axis = Axis(condition.operand, (bound.scale, condition.unit))
        return (Box({axis: Ranges(condition.operator in UPPER_BOUNDS, (cut,))}),)
    named = _sets(condition, condition.values, convention)
    if condition.operator in EXCLUSIONS:
        return (Box({axis: values.complement() for axis, values in named.items()}),)
    each = condition.values if condition.operator == "isAllOf" else ()
    required = [pair for value in each for pair in _sets(condition, (value,), convention).items()]
    return tuple(
        Box({axis: values}, tuple(pair for pair in required if pair[0] == axis))
        for axis, values in named.items()
    )


def _logical_region(logical: Logical, convention: Convention) -> Region:
    if logical.connective in ("and", "andSequence"):
        return all_of(logical.members, convention)
    branches = [_region(member, convention) for member in logical.members]
    if logical.connective == "or":
        return unite(branches)
    once: Region = ()
    seen: Region = ()
    for branch in branches:
        once = unite([subtract(once, branch), subtract(branch, seen)])
        seen = unite([seen, branch])
    return once


def _sets(constraint: Constraint, values: tuple[Value, ...], convention: Convention) -> dict[Axis, ValueSet]:
    points = [None if constraint.operand in convention.codes else point(value) for value in values]
    names = frozenset(label(value) for value, found in zip(values, points, strict=True) if found is None)
    stretches: dict[str, list[tuple[Cut, Cut]]] = {}
    for found in filter(None, points):
        stretches.setdefault(found.scale, []).append(_extent(found, convention))
    sets: dict[Axis, ValueSet] = {
        Axis(constraint.operand, (scale, constraint.unit)): spans(parts) for scale, parts in stretches.items()
    }
    if names:
        scale = ("label", constraint.unit) if constraint.unit else "label"
        sets[Axis(constraint.operand, scale)] = Labels(False, names)
    return sets


def _extent(found: Quantity, convention: Convention) -> tuple[Cut, Cut]:
    if found.scale == "instant" and found.slack and convention.whole_days:
        return (found.amount, BEFORE), (found.amount + found.slack, BEFORE)
    amount = found.amount + (found.slack if found.scale == "duration" and convention.long_months else 0)
    return (amount, BEFORE), (amount, AFTER)
