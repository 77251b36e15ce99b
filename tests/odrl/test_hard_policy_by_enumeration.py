"""The check against the strict reading, worked out by listing every use of a small world."""

import operator
from itertools import product
from random import Random

import pytest

from odrl import count_hard_violations
from tests.odrl.documents import rule, term

# Bounds are even, so the odd values stand for all that lies between and beyond them.
USES = [{"percentage": x, "purpose": label} for x, label in product(range(1, 8), ["a", "b", "c", "other"])]
INCLUDED = {"use": {"use", "print", "read"}, "print": {"print"}, "read": {"read"}}
OPERATORS = {
    **{"eq": operator.eq, "neq": operator.ne, "lt": operator.lt, "gt": operator.gt},
    **{"lteq": operator.le, "gteq": operator.ge},
    **{"isAnyOf": lambda x, labels: x in labels, "isNoneOf": lambda x, labels: x not in labels},
}
CONNECTIVES = {"and": all, "andSequence": all, "or": any, "xone": lambda results: sum(results) == 1}


def holds(condition, use):
    if "leftOperand" in condition:
        return OPERATORS[condition["operator"]](use[condition["leftOperand"]], condition["rightOperand"])
    [(connective, members)] = condition.items()
    return CONNECTIVES[connective]([holds(member, use) for member in members])


def covered(rules):
    return {
        (action, number)
        for each in rules
        for number, use in enumerate(USES)
        if all(holds(condition, use) for condition in each.get("constraint", []))
        for action in INCLUDED[each["action"]]
    }


def operands(conditions):
    return {
        name
        for c in conditions
        for name in ([c["leftOperand"]] if "leftOperand" in c else operands(*c.values()))
    }


def is_lawful(agreement, kind, hard, role):
    action, limit = hard[0]["action"], covered(hard)
    banned = covered(agreement["prohibition"])
    granted = covered(agreement["permission"]) - (set() if agreement["conflict"] == "perm" else banned)
    if kind == "permission" and role == "assigner":
        return {use for use in granted if use[0] in INCLUDED[action]} <= limit
    if kind == "permission":
        return any(use[0] == action for use in granted & limit)
    if kind == "prohibition" and role == "assigner":
        is_present = any(action in INCLUDED[ban["action"]] for ban in agreement["prohibition"])
        return is_present and limit <= banned and not granted & limit
    if kind == "prohibition":
        return (
            covered(b for b in agreement["prohibition"] if INCLUDED[b["action"]] & INCLUDED[action]) <= limit
        )
    if role == "assignee":
        return all(covered([duty]) & limit for duty in agreement["obligation"])
    known = operands(hard[0].get("constraint", []))
    return any(
        set() < covered([duty]) <= limit and operands(duty.get("constraint", [])) <= known
        for duty in agreement["obligation"]
    )


def random_condition(rng, depth=0):
    if depth < 2 and rng.random() < 0.25:
        members = [random_condition(rng, depth + 1) for _ in range(rng.randint(2, 3))]
        return {rng.choice(list(CONNECTIVES)): members}
    if rng.random() < 0.5:
        return term("percentage", rng.choice(list(OPERATORS)[:6]), rng.choice([2, 4, 6]))
    name = rng.choice(["eq", "neq", "isAnyOf", "isNoneOf"])
    return term("purpose", name, rng.choice("abc") if "eq" in name else rng.sample("abc", rng.randint(1, 3)))


def random_rules(rng, actions, fewest, most):
    return [
        rule(rng.choice(actions), *(random_condition(rng) for _ in range(rng.randint(0, 2))))
        for _ in range(rng.randint(fewest, most))
    ]


@pytest.mark.parametrize("role", ["assigner", "assignee"])
@pytest.mark.parametrize("kind", ["permission", "prohibition", "obligation"])
def test_the_check_agrees_with_enumeration(kind, role, seeds=range(400)):
    verdicts = []
    for seed in seeds:
        rng = Random(seed)
        agreement = {
            "permission": random_rules(rng, list(INCLUDED), 1, 2),
            "prohibition": random_rules(rng, list(INCLUDED), 0, 2),
            "obligation": random_rules(rng, ["read"], 0, 2),
            "conflict": rng.choice(["perm", "prohibit", "prohibit"]),
        }
        if kind == "obligation":
            hard = random_rules(rng, ["read"], 1, 1)
        else:
            hard = random_rules(rng, [rng.choice(["use", "print"])], 1, 2)
        verdicts.append(is_lawful(agreement, kind, hard, role))
        assert (count_hard_violations(agreement, {kind: hard}, role) == 0) == verdicts[-1], (agreement, hard)
    assert 0.05 < sum(verdicts) / len(verdicts) < 0.95
