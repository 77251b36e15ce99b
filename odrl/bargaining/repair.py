"""Turns an unlawful offer into a lawful one that differs from it little."""

from collections.abc import Callable, Iterator
from functools import partial

from odrl.bargaining.bounds import Bounds
from odrl.bargaining.issues import (
    RuleKey,
    edited,
    laid_out,
    rule_with_terms,
    rules_of,
    terms_by_operand,
    with_rules,
)
from odrl.checking import Limits, Violation, is_lawful, violations
from odrl.checking.clauses import action_of
from odrl.checking.unread import unmatched
from odrl.policies.model import Constraint, Extras, Policy, Rule, all_rules, leaves, own_conditions, spread
from odrl.policies.properties import is_unknown, without_properties
from odrl.policies.vocabulary import DUTY_KINDS, MULTIPLIED, MULTIPLIERS, RULE_KINDS, overlap

_MOST_TRIALS = 200


class Guard:
    """Holds offers to one or more hard policies."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._bounds: dict[tuple[str, str, str], Bounds] = {}

    def allows(self, policy: Policy) -> bool:
        return is_lawful(policy, self.limits)

    def bounds(self, key: RuleKey, operand: str) -> Bounds:
        name = (key.kind, key.action, operand)
        if name not in self._bounds:
            self._bounds[name] = Bounds(self.limits, key, operand)
        return self._bounds[name]

    def repair(self, policy: Policy) -> Policy | None:
        """The policy itself if it is lawful, else a lawful one near it, or None if none was found.

        Values move first. Rules are added, replaced or removed only where no value helps.
        """
        if self.allows(policy):
            return policy
        policy = self._with_values_moved(self._without_unread(laid_out(policy)))
        tried = {policy}
        while found := violations(policy, self.limits):
            level = None
            for edit in (edit for violation in found for edit in self._edits(policy, violation)):
                if len(tried) > _MOST_TRIALS:
                    return None
                candidate = self._with_values_moved(edit)
                if candidate in tried or not candidate.rules:
                    continue
                tried.add(candidate)
                left = violations(candidate, self.limits)
                if len(left) < len(found):
                    break
                if level is None and len(left) == len(found) and _causes(left) != _causes(found):
                    level = candidate
            else:
                if level is None:
                    return None
                candidate = level
            policy = candidate
        return policy

    def _without_unread(self, policy: Policy) -> Policy:
        """Without what the strict check cannot read, and the hard policy lacks."""
        found = {
            unknown.name if unknown.name != "@context" else unknown.value
            for limit in self.limits
            if limit.reading == "strict" and limit.hard.rules
            for _, unknown in unmatched(policy, limit.hard)
        }
        policy = policy._replace(undefined=())
        if not found:
            return policy
        policy = edited(policy, lambda key, rule: without_properties(rule, found) if rule.actions else None)
        return policy._replace(
            shared=without_properties(policy.shared, found),
            conflict=None if "conflict" in found else policy.conflict,
            context=tuple(address for address in policy.context if address not in found),
        )

    def _with_values_moved(self, policy: Policy) -> Policy:
        blamed: dict[tuple[str, str], dict[str, bool]] = {}
        for violation in violations(policy, self.limits):
            for rule in violation.agreed:
                operands = blamed.setdefault((rule.kind, action_of(rule)), {})
                for hard in violation.hard:
                    refined = _operands(hard._replace(constraints=()))
                    names = [violation.operand] if violation.operand else _operands(hard)
                    operands |= {name: name in refined for name in names}

        def move(key: RuleKey, rule: Rule) -> Rule:
            operands = blamed.get(key[:2])
            if not operands:
                return rule
            groups = dict(terms_by_operand(rule))
            for operand in operands:
                moved = self.bounds(key, operand).nearest(groups.get(operand, ()))
                if moved:
                    groups[operand] = moved
                elif moved is not None:
                    groups.pop(operand, None)
            return rule_with_terms(rule, groups, [name for name, refines in operands.items() if refines])

        return edited(policy, move) if blamed else policy

    def _edits(self, policy: Policy, violation: Violation) -> Iterator[Policy]:
        """Changes that might mend a violation, the least drastic first."""
        if not violation.hard:
            return
        if violation.cause in ("still_granted", "void"):
            yield policy._replace(conflict=None)
        involved = {(rule.kind, action_of(rule)) for rule in violation.agreed}
        keys = [key for key in rules_of(policy) if key[:2] in involved]
        choices = [[key] for key in keys[:8]] + [keys] * (len(keys) > 1)
        # What is stated once for the whole policy stays so, unless it stands in the way.
        for base in dict.fromkeys([policy, spread(policy)]):
            if violation.kind not in RULE_KINDS:
                yield self._with_hard_duties(base, violation.hard[0])
            for change in (_matched_to, _without_conditions, _narrowed_to, _replaced_by):
                for hard in violation.hard[:8]:
                    yield from (_applied(base, chosen, partial(change, hard)) for chosen in choices)
            if violation.kind in RULE_KINDS and violation.cause != "grants_more":
                yield with_rules(base, tuple(_placed(hard, base) for hard in violation.hard))
        if violation.cause == "grants_more" and all(
            key.action != action_of(violation.hard[0]) for key in keys
        ):
            yield with_rules(
                policy, (Rule("prohibition", (violation.hard[0].actions[0]._replace(refinements=()),)),)
            )
        yield from (_applied(policy, chosen, lambda rule: None) for chosen in choices)

    def _with_hard_duties(self, policy: Policy, duty: Rule) -> Policy:
        """Hangs a hard duty on each rule like the hard one that it hangs on."""
        parents = [
            parent
            for limit in self.limits
            for parent in all_rules(laid_out(limit.hard).rules)
            if parent.actions
            and any(
                (d.kind, d.actions, d.constraints) == (duty.kind, duty.actions, duty.constraints)
                for d in parent.duties
            )
        ]

        def hang(key: RuleKey, rule: Rule) -> Rule:
            fits = any(
                key.kind == parent.kind and overlap(key.action, action_of(parent)) for parent in parents
            )
            return rule._replace(duties=(*rule.duties, duty)) if fits and duty not in rule.duties else rule

        return edited(policy, hang)


def _causes(found: list[Violation]) -> list[tuple[str, str, str, str | None]]:
    return [(violation.cause, violation.kind, violation.action, violation.operand) for violation in found]


def _operands(rule: Rule) -> list[str]:
    return [leaf.operand for leaf in leaves(own_conditions(rule)) if isinstance(leaf, Constraint)]


def _applied(policy: Policy, keys: list[RuleKey], change: Callable[[Rule], Rule | None]) -> Policy:
    return edited(policy, lambda key, rule: change(rule) if key in keys else rule)


def _placed(hard: Rule, policy: Policy) -> Rule:
    """A hard rule as a rule of this policy. Its notes and its identifier stay private."""
    relations = tuple(pair for pair in hard.relations if pair not in policy.shared.relations)
    duties = tuple(_placed(duty, Policy()) for duty in hard.duties)
    return hard._replace(relations=relations, duties=duties, extras=_terms_among(hard.extras))


def _terms_among(extras: Extras) -> Extras:
    return tuple(pair for pair in extras if is_unknown(*pair))


def _matched_to(hard: Rule, rule: Rule) -> Rule:
    """Takes over what must match the hard rule: multipliers, unknown properties, a duty's parties."""
    if (rule.kind in DUTY_KINDS) != (hard.kind in DUTY_KINDS) or not rule.actions:
        return rule
    if not MULTIPLIED.isdisjoint(_operands(hard)):
        groups = {name: terms for name, terms in terms_by_operand(rule).items() if name not in MULTIPLIERS}
        groups |= {name: terms for name, terms in terms_by_operand(hard).items() if name in MULTIPLIERS}
        rule = rule_with_terms(rule, groups, _operands(hard._replace(constraints=())))
    if rule.kind in DUTY_KINDS:
        kept = {name: who for name, who in rule.relations if name in ("assigner", "assignee", "target")}
        rule = rule._replace(relations=tuple(sorted((kept | dict(hard.relations)).items())))
    return rule._replace(extras=tuple(sorted((dict(rule.extras) | dict(_terms_among(hard.extras))).items())))


def _without_conditions(hard: Rule, rule: Rule) -> Rule:
    """Drops the constraints on operands that the hard rule lacks, which would switch a duty or a ban off."""
    if rule.kind == "permission":
        return rule
    known = set(_operands(hard))
    kept = tuple(
        condition
        for condition in rule.constraints
        if all(isinstance(leaf, Constraint) and leaf.operand in known for leaf in leaves((condition,)))
    )
    return rule._replace(constraints=kept)


def _narrowed_to(hard: Rule, rule: Rule) -> Rule:
    if rule.kind != hard.kind or rule.kind == "prohibition":
        return rule
    relations = tuple(sorted((dict(rule.relations) | dict(hard.relations)).items()))
    settled = terms_by_operand(rule).keys() & terms_by_operand(hard).keys()
    added = tuple(
        condition
        for condition in own_conditions(hard)
        if condition not in own_conditions(rule)
        and not (
            isinstance(condition, Constraint)
            and condition.operand in settled
            and rule.actions == hard.actions
        )
    )
    return rule._replace(relations=relations, constraints=rule.constraints + added)


def _replaced_by(hard: Rule, rule: Rule) -> Rule:
    if (rule.kind in RULE_KINDS[:2] or hard.kind in RULE_KINDS[:2]) and rule.kind != hard.kind:
        return rule
    inherited = dict(rule.relations) if rule.kind == "permission" else {}
    relations = tuple(sorted((inherited | dict(hard.relations)).items()))
    duties = _placed(hard, Policy()).duties or rule.duties
    return Rule(rule.kind, hard.actions, relations, hard.constraints, duties, _terms_among(hard.extras))
