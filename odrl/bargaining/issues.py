"""A policy seen as issues: the terms that can move, each with a name that both sides' documents share."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from odrl.policies.model import (
    Condition,
    Constraint,
    Logical,
    Policy,
    Rule,
    conjuncts,
    is_conjunction,
    own_conditions,
    spread,
)
from odrl.policies.values import is_decidable, position
from odrl.policies.vocabulary import EXCLUSIONS, LOWER_BOUNDS, RULE_KINDS, UPPER_BOUNDS, same_action


class RuleKey(NamedTuple):
    kind: str
    action: str
    ordinal: int = 0
    """Which of several rules of this kind for this action."""
    parent: "RuleKey | None" = None

    def __str__(self) -> str:
        own = f"{self.kind}/{self.action}" + (f"#{self.ordinal + 1}" if self.ordinal else "")
        return f"{self.parent}/{own}" if self.parent else own


class Issue(NamedTuple):
    rule: RuleKey
    operand: str
    slot: int = 0
    """Which of several terms on this operand, such as the two ends of a range."""

    def __str__(self) -> str:
        return f"{self.rule}/{self.operand}" + (f"#{self.slot + 1}" if self.slot else "")


Terms: TypeAlias = dict[Issue, Constraint]


def laid_out(policy: Policy) -> Policy:
    """The same policy with one action to a rule. Only a target or a party is still stated once for all."""
    shared = policy.shared
    if shared.actions or shared.constraints or shared.duties:
        rules = spread(policy._replace(shared=shared._replace(relations=()))).rules
        policy = policy._replace(
            rules=rules, shared=Rule("policy", (), shared.relations, extras=shared.extras)
        )
    return policy._replace(rules=_one_action_each(policy.rules))


def _one_action_each(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    split = []
    for rule in rules:
        if rule.duties:
            rule = rule._replace(duties=_one_action_each(rule.duties))
        if len(rule.actions) < 2:
            split.append(rule)
        else:
            extras = tuple(pair for pair in rule.extras if pair[0] != "@id")
            split += [rule._replace(actions=(action,), extras=extras) for action in rule.actions]
    return tuple(split)


@lru_cache(maxsize=1024)
def keyed(rules: tuple[Rule, ...], parent: RuleKey | None = None) -> tuple[tuple[RuleKey, Rule], ...]:
    """Sibling rules with their keys. Those for one action count in the order of their targets."""
    keys: dict[int, RuleKey] = {}
    seen: dict[tuple[str, str], int] = {}
    for place, rule in sorted(enumerate(rules), key=lambda pair: _subjects(pair[1])):
        name = (rule.kind, same_action(rule.actions[0].name or "") if rule.actions else "")
        seen[name] = seen.get(name, -1) + 1
        keys[place] = RuleKey(*name, seen[name], parent)
    return tuple((keys[place], rule) for place, rule in enumerate(rules))


def _subjects(rule: Rule) -> tuple[bool, list[str]]:
    names = [entity.name or "" for _, entities in reversed(rule.relations) for entity in entities]
    return not names, names


def rules_of(policy: Policy) -> dict[RuleKey, Rule]:
    """Every rule and duty, parents first."""
    return dict(_walk(policy.rules, None))


def _walk(rules: tuple[Rule, ...], parent: RuleKey | None) -> Iterator[tuple[RuleKey, Rule]]:
    for key, rule in keyed(rules, parent):
        yield key, rule
        if rule.duties:
            yield from _walk(rule.duties, key)


def edited(policy: Policy, edit: Callable[[RuleKey, Rule], Rule | None]) -> Policy:
    """The policy with each rule and duty replaced by what `edit` returns, or left out for None."""

    def visit(rules: tuple[Rule, ...], parent: RuleKey | None) -> tuple[Rule, ...]:
        results = (
            edit(key, rule._replace(duties=visit(rule.duties, key)) if rule.duties else rule)
            for key, rule in keyed(rules, parent)
        )
        return tuple(rule for rule in results if rule is not None)

    return policy._replace(rules=visit(policy.rules, None))


def with_rules(policy: Policy, added: tuple[Rule, ...]) -> Policy:
    rules = sorted(policy.rules + added, key=lambda rule: RULE_KINDS.index(rule.kind))
    return policy._replace(rules=tuple(rules))


def is_negotiable(condition: Condition) -> bool:
    return isinstance(condition, Constraint) and bool(condition.values) and is_decidable(condition)


@lru_cache(maxsize=4096)
def terms_by_operand(rule: Rule) -> dict[str, tuple[Constraint, ...]]:
    groups: dict[str, tuple[Constraint, ...]] = {}
    for term in conjuncts(own_conditions(rule)):
        if isinstance(term, Constraint) and is_negotiable(term):
            groups[term.operand] = (*groups.get(term.operand, ()), term)
    return groups


def terms_of(policy: Policy, like: Terms | None = None) -> Terms:
    """Each term that can move. Several on one operand take the slots of their counterparts in `like`."""
    terms: Terms = {}
    for key, rule in _walk(policy.rules, None):
        for operand, group in terms_by_operand(rule).items():
            if len(group) == 1 and not (like and (key, operand, 1) in like):
                terms[Issue(key, operand)] = group[0]
                continue
            free = {issue: term for issue, term in (like or {}).items() if issue[:2] == (key, operand)}
            fresh = len(free)
            for term in group:
                alike = (issue for issue, other in free.items() if direction(other) == direction(term))
                issue = next(alike, Issue(key, operand, fresh))
                fresh += free.pop(issue, None) is None
                terms[issue] = term
    return terms


def direction(term: Constraint) -> int:
    """1 for an upper bound or for labels that are let in, -1 for the opposite, and 0 for a point."""
    if term.operator in UPPER_BOUNDS:
        return 1
    if term.operator in LOWER_BOUNDS or term.operator in EXCLUSIONS:
        return -1
    return 0 if position(term) else 1


def are_comparable(one: Constraint, other: Constraint) -> bool:
    """Whether there are values between the two: both ordered on one scale, or both labels of one sense."""
    here, there = position(one), position(other)
    if one.unit != other.unit:
        return False
    if here and there:
        return here.scale == there.scale
    return all(term.operator not in UPPER_BOUNDS | LOWER_BOUNDS for term in (one, other)) and (
        (one.operator in EXCLUSIONS) == (other.operator in EXCLUSIONS)
    )


def refinements_of(*policies: Policy) -> set[tuple[RuleKey, str]]:
    """The operands that these policies write as refinements of an action, not as constraints."""
    return {
        (key, term.operand)
        for policy in policies
        for key, rule in rules_of(policy).items()
        for action in rule.actions
        for term in conjuncts(action.refinements)
        if isinstance(term, Constraint)
    }


def with_terms(policy: Policy, terms: Terms, refining: Collection[tuple[RuleKey, str]] = ()) -> Policy:
    """The policy with exactly these terms, each in the place of the one that it replaces."""
    wanted: dict[RuleKey, dict[str, tuple[Constraint, ...]]] = {}
    for (key, operand, _), term in terms.items():
        groups = wanted.setdefault(key, {})
        groups[operand] = (*groups.get(operand, ()), term)

    def rewrite(key: RuleKey, rule: Rule) -> Rule:
        groups = wanted.get(key, {})
        return rule_with_terms(rule, groups, [operand for operand in groups if (key, operand) in refining])

    return edited(policy, rewrite)


def rule_with_terms(rule: Rule, groups: dict[str, tuple[Constraint, ...]], refining: Collection[str]) -> Rule:
    if groups == terms_by_operand(rule) or not rule.actions:
        return rule
    queues = {operand: list(group) for operand, group in groups.items()}

    def refill(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        kept: list[Condition] = []
        for condition in conditions:
            if isinstance(condition, Logical) and is_conjunction(condition):
                if (members := refill(condition.members)) or not condition.members:
                    kept.append(condition._replace(members=members))
            elif not (isinstance(condition, Constraint) and is_negotiable(condition)):
                kept.append(condition)
            elif queues.get(condition.operand):
                kept.append(queues[condition.operand].pop(0))
        return tuple(kept)

    [action] = rule.actions
    constraints, refinements = refill(rule.constraints), refill(action.refinements)
    for operand, rest in queues.items():
        if operand in refining:
            refinements += tuple(rest)
        else:
            constraints += tuple(rest)
    return rule._replace(actions=(action._replace(refinements=refinements),), constraints=constraints)
