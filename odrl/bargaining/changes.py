"""How one policy differs from another, in words. Order, spelling and descriptions make no difference."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from odrl.bargaining.issues import laid_out
from odrl.checking.meaning import identity
from odrl.policies.model import Condition, Constraint, Logical, Named, Policy, Rule, conjuncts, own_conditions
from odrl.policies.properties import declared_inclusions, unknown_in
from odrl.policies.sentences import describe_condition, describe_rule, describe_values, words
from odrl.policies.values import is_decidable, labels
from odrl.policies.vocabulary import same_action

Part = TypeVar("Part")


def changes(before: Policy, after: Policy) -> list[str]:
    """Empty just when the two have the same terms."""
    found = list(_property_changes("the policy", _of_policy(before), _of_policy(after)))
    return found + list(_rule_changes(_own_rules(before), _own_rules(after)))


def _own_rules(policy: Policy) -> tuple[Rule, ...]:
    """Without the targets and parties that only repeat the policy's."""
    shared = policy.shared.relations
    return tuple(
        rule._replace(relations=tuple(pair for pair in rule.relations if pair not in shared))
        for rule in laid_out(policy).rules
    )


def _rule_changes(before: tuple[Rule, ...], after: tuple[Rule, ...]) -> Iterator[str]:
    for old, new in _paired(before, after, _rule_essence, lambda rule: rule.kind + _action(rule)):
        if old and new:
            yield from _property_changes(_rule_name(new), _of_rule(old), _of_rule(new))
            terms = (conjuncts(own_conditions(rule)) for rule in (old, new))
            for pair in _paired(next(terms), next(terms), _condition_essence, _subject):
                yield f"{_rule_name(new)}: {_term_change(*pair)}"
            yield from _rule_changes(old.duties, new.duties)
        elif rule := old or new:
            yield f"{'adds' if new else 'drops'}: {describe_rule(rule)}"


def _paired(
    before: Iterable[Part],
    after: Iterable[Part],
    essence: Callable[[Part], Hashable],
    subject: Callable[[Part], str],
) -> Iterator[tuple[Part | None, Part | None]]:
    """The parts that only one side has, each with the other side's on the same subject."""
    old, new = [(essence(part), part) for part in before], [(essence(part), part) for part in after]

    def beyond(own: list[tuple[Hashable, Part]], other: list[tuple[Hashable, Part]]) -> Iterator[Part]:
        unmatched = Counter(key for key, _ in other)
        for key, part in own:
            unmatched[key] -= 1
            if unmatched[key] < 0:
                yield part

    added = list(beyond(new, old))
    for gone in beyond(old, new):
        place = next((place for place, part in enumerate(added) if subject(part) == subject(gone)), None)
        yield gone, None if place is None else added.pop(place)
    yield from ((None, part) for part in added)


def _term_change(old: Condition | None, new: Condition | None) -> str:
    if old is None or new is None:
        [term] = filter(None, (old, new))
        return f"{'now' if new else 'no longer'} {describe_condition(term)}"
    earlier = describe_condition(old)
    if isinstance(old, Constraint) and isinstance(new, Constraint) and old.operator == new.operator:
        earlier = describe_values(old)
    return f"{describe_condition(new)} (before: {earlier})"


def _property_changes(place: str, before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    for name in before | after:
        if before.get(name) != after.get(name):
            yield f"{place}: {name}: {after.get(name, 'none')} (before: {before.get(name, 'none')})"


def _of_policy(policy: Policy) -> dict[str, str]:
    shared = policy.shared
    found = _of_rule(Rule("policy", relations=shared.relations, extras=shared.extras))
    stated = {
        "conflict": policy.conflict,
        "profile": dict(shared.extras).get("profile"),
        "terms that stand on no rule": "some" if shared.constraints or shared.duties else None,
    }
    return found | {name: value for name, value in stated.items() if value}


def _of_rule(rule: Rule) -> dict[str, str]:
    """All that matters in a rule besides its action, its constraints and its duties."""
    found = [(relation, _entity_words(entity)) for relation, who in rule.relations for entity in who]
    found += [(" ".join(filter(None, (each.holder, each.name))), each.value) for each in unknown_in(rule)]
    found += [("included in", broader) for _, broader in declared_inclusions(rule)]
    found += [("refined by", _subject(term)) for action in rule.actions for term in action.refinements]
    return {name: ", ".join(sorted(text for key, text in found if key == name)) for name, _ in sorted(found)}


def _entity_words(entity: Named) -> str:
    return " where ".join([identity(entity), *sorted(map(describe_condition, entity.refinements))])


def _rule_name(rule: Rule) -> str:
    return f"{rule.kind} to {words(_action(rule))}"


def _action(rule: Rule) -> str:
    return same_action(rule.actions[0].name or "") if rule.actions else dict(rule.extras).get("@id", "")


def _subject(condition: Condition) -> str:
    return condition.operand if isinstance(condition, Constraint) else ""


def _rule_essence(rule: Rule) -> Hashable:
    terms = _unordered(map(_condition_essence, conjuncts(own_conditions(rule))))
    duties = _unordered(map(_rule_essence, rule.duties))
    return rule.kind, _action(rule), frozenset(_of_rule(rule).items()), terms, duties


def _condition_essence(term: Condition) -> Hashable:
    if isinstance(term, Logical):
        return term.connective, _unordered(map(_condition_essence, term.members))
    if isinstance(term, Constraint):
        return term.operand, term.operator, labels(term), term.unit, term.by_reference, is_decidable(term)
    return term


def _unordered(parts: Iterable[Hashable]) -> Hashable:
    return frozenset(Counter(parts).items())
