"""Two documents may say one thing in two ways. These restate one side's in the other's way."""

from odrl.bargaining.issues import (
    RuleKey,
    are_comparable,
    direction,
    edited,
    rules_of,
    terms_of,
    with_rules,
    with_terms,
)
from odrl.bargaining.steps import neighbours, with_value
from odrl.policies.model import Constraint, Policy
from odrl.policies.values import position

_STRICT = ("lt", "gt")
_INHERITED = ("assigner", "assignee", "target")


def with_duties_like(policy: Policy, model: Policy) -> Policy:
    """Moves a duty that one has on a permission and the other as an obligation to where `model` has it.

    Both are laid out. An action that either owes more than once stays where it is.
    """
    if not any(rule.duties for rule in policy.rules + model.rules):
        return policy
    places = _owed_once(model)
    for action, key in _owed_once(policy).items():
        if (place := places.get(action)) and place.kind != key.kind:
            policy = _moved(policy, key, place)
    return policy


def _owed_once(policy: Policy) -> dict[str, RuleKey]:
    keys = [key for key in rules_of(policy) if key.kind in ("duty", "obligation")]
    actions = [key.action for key in keys]
    return {key.action: key for key in keys if actions.count(key.action) == 1}


def _moved(policy: Policy, source: RuleKey, place: RuleKey) -> Policy:
    rules = rules_of(policy)
    holder = source.parent or place.parent
    if holder not in rules or holder.kind != "permission":
        return policy
    inherited = {name: who for name, who in rules[holder].relations if name in _INHERITED}
    own = dict(rules[source].relations)
    if source.parent:
        relations = inherited | own
    else:
        relations = {name: who for name, who in own.items() if inherited.get(name) != who}
    duty = rules[source]._replace(kind=place.kind, relations=tuple(sorted(relations.items())))
    rest = edited(policy, lambda key, rule: None if key == source else rule)
    if source.parent:
        return with_rules(rest, (duty,))
    return edited(
        rest, lambda key, rule: rule._replace(duties=(*rule.duties, duty)) if key == holder else rule
    )


def with_bounds_like(policy: Policy, model: Policy, *, facing: bool) -> Policy:
    """Restates each bound with the operator of `model`, so that "at most 100" becomes "less than 101".

    With `facing`, so is a bound that points the other way, as a need does: it must still be reached.
    """
    like = terms_of(model)
    terms = terms_of(policy, like)
    restated = {
        issue: _restated(term, like[issue])
        for issue, term in terms.items()
        if issue in like and position(term) and direction(like[issue]) and are_comparable(term, like[issue])
        if position(like[issue]) and (facing or direction(term) != -direction(like[issue]))
    }
    return policy if restated.items() <= terms.items() else with_terms(policy, terms | restated)


def _restated(term: Constraint, model: Constraint) -> Constraint:
    way = direction(model)
    # From the term's value to the last value that it lets in, and from there to the model's bound.
    steps = (model.operator in _STRICT) * way - (term.operator in _STRICT) * direction(term)
    value = term.values[0]
    for _ in range(abs(steps)):
        value = neighbours(term.operand, value)[steps > 0]
    return with_value(term, value, model.operator) if steps else term
