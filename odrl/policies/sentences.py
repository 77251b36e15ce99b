"""Terms and rules in plain English."""

import re
from collections.abc import Iterable

from odrl.policies.model import Condition, Constraint, Logical, Named, Policy, Reference, Rule, Value, spread
from odrl.policies.values import quantity

_OPERANDS = {
    "count": "the number of uses",
    "dateTime": "the date",
    "payAmount": "the payment",
    "spatial": "the place",
    "delayPeriod": "the delay",
}
_OPERATORS = {
    "eq": "is",
    "neq": "is not",
    "lt": "is less than",
    "lteq": "is at most",
    "gt": "is more than",
    "gteq": "is at least",
    "isAnyOf": "is",
    "isAllOf": "covers",
    "isNoneOf": "is not",
    "isA": "is a",
    "hasPart": "contains",
    "isPartOf": "is part of",
}
_TIME_OPERATORS = {
    "lt": "is before",
    "lteq": "is no later than",
    "gt": "is after",
    "gteq": "is no earlier than",
}
_DURATION_UNITS = (
    {"Y": "year", "M": "month", "W": "week", "D": "day"},
    {"H": "hour", "M": "minute", "S": "second"},
)
_MODALS = {
    "permission": "May",
    "prohibition": "Must not",
    "obligation": "Must",
    "duty": "In return, must",
    "remedy": "After a breach, must",
    "consequence": "Failing that, must",
}


def describe_policy(policy: Policy) -> list[str]:
    """A line for the target and the parties of the whole policy, then one for each rule with its duties."""
    heading = " ".join(
        f"{words(name).capitalize()}: {_join(map(_describe_entity, who), 'and')}."
        for name, who in reversed(policy.shared.relations)
    )
    rules = spread(policy._replace(shared=policy.shared._replace(relations=()))).rules
    lines = [heading, *map(describe_rule, rules)]
    if policy.conflict == "perm":
        lines.append("A permission overrides a prohibition.")
    return list(filter(None, lines))


def describe_rule(rule: Rule) -> str:
    actions = _join(map(_describe_action, rule.actions), "and") or "do what a rule defined elsewhere says"
    relations = dict(rule.relations)
    text = f"{_MODALS[rule.kind]} {actions}"
    if targets := relations.pop("target", ()):
        text += " " + _join(map(_describe_entity, targets), "and")
    if rule.constraints:
        text += " where " + _describe_all(rule.constraints)
    if parties := [
        f"{words(name)} {_join(map(_describe_entity, who), 'and')}" for name, who in relations.items()
    ]:
        text += f" ({'; '.join(parties)})"
    return " ".join([text + ".", *map(describe_rule, rule.duties)])


def describe_condition(condition: Condition) -> str:
    """A clause such as "the number of uses is at most 100"."""
    if isinstance(condition, Reference):
        return f"the constraint {condition.uid} holds"
    if isinstance(condition, Logical):
        members = [describe_condition(member) for member in condition.members]
        if len(members) == 1:
            return members[0]
        if condition.connective == "xone":
            return f"(exactly one of these holds: {'; '.join(members)})"
        return f"({' or '.join(members)})" if condition.connective == "or" else f"({' and '.join(members)})"
    return (
        f"{describe_operand(condition.operand)} {describe_operator(condition)} {describe_values(condition)}"
    )


def describe_operand(operand: str) -> str:
    return _OPERANDS.get(operand) or f"the {words(operand)}"


def describe_operator(constraint: Constraint) -> str:
    found = quantity(constraint.values[0]) if constraint.values else None
    in_time = constraint.operand == "event" or (found is not None and found.scale == "instant")
    operator = constraint.operator
    return (in_time and _TIME_OPERATORS.get(operator)) or _OPERATORS.get(operator, operator)


def describe_values(constraint: Constraint) -> str:
    text = _join(map(describe_value, constraint.values), "and" if constraint.operator == "isAllOf" else "or")
    if constraint.by_reference:
        return f"the value at {text}"
    return f"{text} {_local(constraint.unit).replace('_', ' ')}" if constraint.unit else text or "(nothing)"


def describe_value(value: Value) -> str:
    found = quantity(value)
    if found is None or found.scale != "duration":
        return value.expanded or value.text if value.form == "json" else value.text
    parts = zip(_DURATION_UNITS, value.text.strip()[1:].split("T"), strict=False)
    return " ".join(
        f"{amount} {units[letter]}{'' if amount == '1' else 's'}"
        for units, part in parts
        for amount, letter in re.findall(r"([\d.]+)([A-Z])", part)
    )


def words(name: str) -> str:
    """A name such as `ex:retentionPeriod` as "retention period"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", _local(name)).lower()


def _local(name: str) -> str:
    return re.split(r"[/#:]", name.rstrip("/#"))[-1] or name


def _describe_action(action: Named) -> str:
    name = words(action.name or "")
    return f"{name} (such that {_describe_all(action.refinements)})" if action.refinements else name


def _describe_entity(entity: Named) -> str:
    name = entity.name or dict(entity.extras).get("source", "a collection").strip('"')
    return f"{name} (where {_describe_all(entity.refinements)})" if entity.refinements else name


def _describe_all(conditions: tuple[Condition, ...]) -> str:
    return " and ".join(map(describe_condition, conditions))


def _join(parts: Iterable[str], conjunction: str) -> str:
    *most, last = [*parts] or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last
