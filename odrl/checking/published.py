"""The published reading, by which the figures for Bambon 2.0.5 were graded. It passes real breaches."""

import operator
from collections.abc import Callable

from odrl.checking.clauses import action_of, clauses_of
from odrl.checking.meaning import all_of
from odrl.checking.violations import Violation
from odrl.policies.model import Constraint, Policy, Rule, all_rules, conjuncts, own_conditions
from odrl.policies.values import is_decidable, labels, quantity
from odrl.policies.vocabulary import BOUNDS

LabelTest = Callable[[frozenset[str], frozenset[str]], bool]

_COMPARE = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}
_LABEL_TESTS: dict[str, LabelTest] = {
    "H=G": operator.eq,
    "H≠G": operator.ne,
    "H⊆G": operator.le,
    "G⊆H": operator.ge,
    "H⊄G": lambda hard, agreed: not hard <= agreed,
    "meet": lambda hard, agreed: not hard.isdisjoint(agreed),
    "apart": frozenset.isdisjoint,
    "pass": lambda hard, agreed: True,
    "fail": lambda hard, agreed: False,
}
_AGREED_OPERATORS = ("eq", "neq", "isAnyOf", "isAllOf", "isNoneOf")
_BY_HARD_OPERATOR = {
    "eq": ("H=G", "H≠G", "H⊆G", "H⊆G", "apart"),
    "neq": ("H≠G", "pass", "apart", "apart", "pass"),
    "isAnyOf": ("G⊆H", "H⊄G", "meet", "G⊆H", "apart"),
    "isAllOf": ("H⊆G", "apart", "H⊆G", "H⊆G", "fail"),
    "isNoneOf": ("apart", "pass", "apart", "apart", "pass"),
}


def published_violations(agreement: Policy, hard: Policy) -> list[Violation]:
    offered: dict[tuple[str, str], tuple[Rule, ...]] = {}
    for rule in _rules(agreement):
        key = (rule.kind, action_of(rule))
        offered[key] = (*offered.get(key, ()), rule)
    found = []
    for limit in _rules(hard):
        rules = offered.get((limit.kind, action_of(limit)), ())
        conditions = [condition for rule in rules for condition in conjuncts(own_conditions(rule))]
        for bound in conjuncts(own_conditions(limit)):
            if isinstance(bound, Constraint):
                terms = [c for c in conditions if isinstance(c, Constraint) and c.operand == bound.operand]
                if not (terms and all(term_passes(bound, term) for term in terms)):
                    found.append(
                        Violation("off_limit" if terms else "missing", (limit,), rules, bound.operand)
                    )
            elif not any(all_of((bound,)) == all_of((condition,)) for condition in conditions):
                found.append(Violation("missing", (limit,), rules))
    return found


def term_passes(hard: Constraint, agreed: Constraint) -> bool:
    if not (is_decidable(hard) and is_decidable(agreed)):
        return (hard.operator, labels(hard)) == (agreed.operator, labels(agreed))
    if hard.operator in BOUNDS:
        bound = quantity(hard.values[0])
        points = [quantity(value) for value in agreed.values]
        return bool(points) and all(
            bound
            and point
            and point.scale == bound.scale
            and _COMPARE[hard.operator](point.amount, bound.amount)
            for point in points
        )
    column = _AGREED_OPERATORS.index("eq" if agreed.operator in BOUNDS else agreed.operator)
    return _LABEL_TESTS[_BY_HARD_OPERATOR[hard.operator][column]](labels(hard), labels(agreed))


def _rules(policy: Policy) -> list[Rule]:
    clauses = clauses_of(policy, False)
    return list(all_rules(clauses.permissions + clauses.prohibitions + clauses.obligations))
