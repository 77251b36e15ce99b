"""A policy made ready for checking: each rule with one action, and with all that it inherits."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from odrl.policies.model import Constraint, Named, Policy, Rule, all_conditions, all_rules, leaves, spread
from odrl.policies.properties import declared_inclusions
from odrl.policies.values import quantity
from odrl.policies.vocabulary import BOUNDS, RULE_KINDS, Inclusions, same_action


class Form(NamedTuple):
    """A way in which some value of an operand is written."""

    operand: str
    scale: str
    is_loose: bool
    """Whether it is a whole day, or has months."""
    is_bound: bool


class Clauses(NamedTuple):
    permissions: tuple[Rule, ...]
    prohibitions: tuple[Rule, ...]
    obligations: tuple[Rule, ...]
    inclusions: Inclusions
    forms: frozenset[Form]


def action_of(clause: Rule) -> str:
    return same_action(clause.actions[0].name or "")


def by_action(clauses: tuple[Rule, ...]) -> dict[str, tuple[Rule, ...]]:
    groups: dict[str, tuple[Rule, ...]] = {}
    for clause in clauses:
        action = action_of(clause)
        groups[action] = (*groups.get(action, ()), clause)
    return groups


@lru_cache(maxsize=512)
def clauses_of(policy: Policy, widest: bool = False) -> Clauses:
    """With `widest`, a permission that has its own action, target or party keeps the policy's as well.

    Readers differ on whether the rule's replaces the policy's, and an assigner must be safe with both.
    """
    rules = spread(policy).rules
    if widest and (policy.shared.relations or policy.shared.actions):
        rules = tuple(_widened(rule, policy.shared) if rule.kind == "permission" else rule for rule in rules)
    inclusions: set[tuple[str, str]] = set()
    forms: set[Form] = set()
    for rule in all_rules(rules):
        inclusions.update(declared_inclusions(rule))
        forms |= _forms(rule)
    clauses = [clause for rule in rules for clause in _split(rule)]
    permissions, prohibitions, obligations = (
        tuple(clause for clause in clauses if clause.kind == kind) for kind in RULE_KINDS
    )
    return Clauses(permissions, prohibitions, obligations, frozenset(inclusions), frozenset(forms))


@lru_cache(maxsize=4096)
def _forms(rule: Rule) -> frozenset[Form]:
    return frozenset(
        Form(
            leaf.operand,
            found.scale if found else "label",
            bool(found and found.slack),
            leaf.operator in BOUNDS,
        )
        for leaf in leaves(all_conditions(rule))
        if isinstance(leaf, Constraint)
        for found in map(quantity, leaf.values)
    )


def _split(rule: Rule) -> Iterator[Rule]:
    if len(rule.actions) == 1 and not rule.duties:
        yield rule
        return
    duties = tuple(clause for duty in rule.duties for clause in _split(duty))
    for action in rule.actions:
        yield rule._replace(actions=(action,), duties=duties)


def _widened(rule: Rule, shared: Rule) -> Rule:
    inherited: dict[str, tuple[Named, ...]] = dict(shared.relations)
    relations = tuple(
        (name, tuple(dict.fromkeys(entities + inherited.get(name, ())))) for name, entities in rule.relations
    )
    return rule._replace(actions=tuple(dict.fromkeys(rule.actions + shared.actions)), relations=relations)
