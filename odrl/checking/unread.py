"""What an agreement holds that the check cannot read. It fails closed: each is a violation."""

import json
from collections.abc import Iterator
from functools import lru_cache

from odrl.checking.violations import Violation
from odrl.policies.model import Policy, Rule, all_rules, spread
from odrl.policies.properties import Unknown, unknown_in
from odrl.policies.vocabulary import DUTY_KINDS, RULE_KINDS, same_action

_BRINGS_RULES = frozenset({"inheritFrom", *RULE_KINDS})
_CONFLICT_TERMS = (None, "perm", "prohibit", "invalid")
_WHOLE_POLICY = ("policy", "")
_LONGEST_QUOTED = 200

# The kind of rule, with all duties as one, and its action.
Place = tuple[str, str]


def unread_violations(agreement: Policy, hard: Policy) -> Iterator[Violation]:
    for name in agreement.undefined:
        yield Violation("undefined", (), operand=name if name.startswith(("{", "a key")) else f'"{name}"')
    for place, unknown in unmatched(agreement, hard):
        quoted = f'"{unknown.name}": {unknown.value[:_LONGEST_QUOTED]}'
        if unknown.name in ("@id", "@context", *_BRINGS_RULES):
            yield Violation("unseen", (), operand=quoted)
        else:
            where = "the policy" if place == _WHOLE_POLICY else f'{place[0]} "{place[1]}"'
            yield Violation("unknown", (), operand=f"{quoted}, on {where}")


def unmatched(agreement: Policy, hard: Policy) -> list[tuple[Place, Unknown]]:
    """Those that the hard policy has neither in the same place nor on itself as a whole."""
    if not (found := _unknowns(agreement)):
        return []
    known = _unknowns(hard)
    return sorted(
        (place, unknown)
        for place, unknown in found - known
        if (_WHOLE_POLICY, unknown._replace(holder="")) not in known
    )


def tolerating(hard: Policy, *others: Policy) -> Policy:
    """The hard policy with the unknown properties of `others` on itself as a whole, so that they pass."""
    found = {unknown for other in others for _, unknown in unmatched(other, hard)}
    extras = tuple(sorted({(name, value) for name, value, _ in found}))
    return hard._replace(shared=hard.shared._replace(extras=hard.shared.extras + extras)) if extras else hard


def brings_unseen_rules(key: str, text: str) -> bool:
    return key in _BRINGS_RULES and text not in ("[]", "null")


def places_of(rule: Rule) -> list[Place]:
    kind = "duty" if rule.kind in DUTY_KINDS else rule.kind
    return [(kind, same_action(action.name or "")) for action in rule.actions]


@lru_cache(maxsize=512)
def _unknowns(policy: Policy) -> frozenset[tuple[Place, Unknown]]:
    found = {(_WHOLE_POLICY, Unknown("@context", address)) for address in policy.context}
    if policy.conflict not in _CONFLICT_TERMS:
        found.add((_WHOLE_POLICY, Unknown("conflict", json.dumps(policy.conflict))))
    whole = spread(policy)
    found.update((_WHOLE_POLICY, unknown) for unknown in unknown_in(whole.shared))
    for rule in all_rules(whole.rules):
        if unknowns := unknown_in(rule):
            found.update((place, unknown) for place in places_of(rule) for unknown in unknowns)
        if not rule.actions:
            # A rule that is given by its identifier alone.
            found.add((_WHOLE_POLICY, Unknown("@id", dict(rule.extras).get("@id", ""))))
    return frozenset(found)
