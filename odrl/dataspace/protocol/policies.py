"""Policies as the protocol's schemas and context want them.

*Terms* are a policy's rules and its context, without its identifier, its target and its parties.
"""

import json
from typing import Any

from odrl.bargaining.changes import changes
from odrl.bargaining.issues import edited, laid_out
from odrl.checking.meaning import identity
from odrl.policies.contexts import DATASPACE_ADDRESS, DATASPACE_TERMS, LINKS
from odrl.policies.files import refuse_typos
from odrl.policies.limits import bargainable
from odrl.policies.model import Document, Policy, PolicyError, Rule
from odrl.policies.names import VOCABULARY
from odrl.policies.reader import read_policy
from odrl.policies.vocabulary import CONNECTIVES, NESTED_KINDS, OPERATORS, PREFIXES, RELATIONS, RULE_KINDS
from odrl.policies.writer import write_policy

PARTIES = ("target", "assigner", "assignee")

_NO_TERMS = ("@id", "@type", "timestamp", *PARTIES)
_OWN_PREFIXES = ("odrl", "xsd", "dct")
_LISTS = (*RULE_KINDS, "duty", "constraint", *CONNECTIVES)
_NAMES = ("action", "leftOperand", "operator")


def read_terms(terms: Document) -> Policy:
    policy = refuse_typos(bargainable(read_policy({**terms, "@type": "Offer"})))
    if any(relation in PARTIES for relation, _ in policy.shared.relations):
        raise PolicyError('the target and the parties must be given as "target", "assigner" and "assignee".')
    return policy


def read_whole(policy: Document, contexts: list[str]) -> Policy:
    """A policy of a message, with its identifier and its parties."""
    _refuse_own_context(policy)
    return bargainable(read_policy({"@context": contexts, **policy}))


def terms_in(policy: Document, contexts: list[str]) -> Document:
    """The terms of a partner's policy, in its own words, or `PolicyError` if we could not send them back."""
    _refuse_own_context(policy)
    terms = _shaped({key: part for key, part in policy.items() if key not in _NO_TERMS})
    for kind in RULE_KINDS:
        for rule in terms.get(kind, ()):
            if isinstance(rule, dict) and "target" in rule and rule["target"] == policy.get("target"):
                del rule["target"]
    _require_shape(terms)
    terms["@context"] = contexts
    read_terms(terms)
    return terms


def terms_of_ours(policy: Policy) -> Document:
    """Raises `PolicyError` for what the protocol cannot say. Its own target and parties are left out."""
    policy = _without_parties(edited(laid_out(policy), lambda _, rule: _unrefined(rule)))
    written = write_policy(policy)
    contexts = [*map(json.loads, policy.context), DATASPACE_ADDRESS]
    terms = terms_in(_qualified({key: part for key, part in written.items() if key != "@context"}), contexts)
    if lost := changes(policy, read_terms(terms)):
        raise PolicyError(f"the protocol cannot carry this: {lost[0]}.")
    return terms


def _unrefined(rule: Rule) -> Rule:
    """An action is plain text in the protocol, so its refinements become the rule's constraints."""
    return rule._replace(
        actions=tuple(action._replace(refinements=()) for action in rule.actions),
        constraints=rule.constraints + tuple(term for action in rule.actions for term in action.refinements),
    )


def _without_parties(policy: Policy) -> Policy:
    granting = [rule for rule in policy.rules if rule.kind == "permission"]
    stated = {}
    for name in PARTIES:
        who = {entity for rule in (policy.shared, *granting) for entity in dict(rule.relations).get(name, ())}
        if len(set(map(identity, who))) > 1 or any(entity.refinements for entity in who):
            raise PolicyError(f"it has several of {name}, or a refined one. A contract has just one.")
        stated[name] = set(map(identity, who))

    def without(rule: Rule) -> Rule:
        kept = [(name, who) for name, who in rule.relations if stated.get(name) != set(map(identity, who))]
        return rule._replace(relations=tuple(kept))

    return policy._replace(rules=tuple(map(without, policy.rules)), shared=without(policy.shared))


def _qualified(value: Any, key: str = "") -> Any:
    """The protocol's context defines few of ODRL's names, so the others get their prefix."""
    if isinstance(value, list):
        return [_qualified(part, key) for part in value]
    if isinstance(value, dict):
        return {_name(name): _qualified(part, name) for name, part in value.items()}
    if not isinstance(value, str):
        return value
    if key in _NAMES or key == "@type":
        return _name(value)
    if key == "conflict":
        return {"@id": f"odrl:{value.removeprefix('odrl:')}"}
    if key in LINKS or key in RELATIONS:
        return _expanded(value) if key in DATASPACE_TERMS else {"@id": _expanded(value)}
    return _expanded(value) if key in ("@id", "uid") else value


def _name(name: str) -> str:
    if name in ("uid", "type"):
        return "@id" if name == "uid" else "@type"
    return f"odrl:{name}" if name in VOCABULARY and name not in DATASPACE_TERMS else _expanded(name)


def _expanded(name: str) -> str:
    prefix, _, rest = name.partition(":")
    return PREFIXES[prefix] + rest if rest and prefix in PREFIXES and prefix not in _OWN_PREFIXES else name


def _shaped(node: Any) -> Any:
    """The same meaning, with lists where the schemas want lists, and no bare numbers."""
    if not isinstance(node, dict):
        return node
    shaped: Document = {}
    for key, value in node.items():
        if key in _LISTS or key.removeprefix("odrl:") in NESTED_KINDS:
            parts = value["@list"] if isinstance(value, dict) and value.keys() == {"@list"} else value
            if parts != [] or key in CONNECTIVES:
                shaped[key] = list(map(_shaped, parts if isinstance(parts, list) else [parts]))
        elif key == "rightOperand":
            shaped[key] = list(map(_as_text, value)) if isinstance(value, list) else _as_text(value)
        else:
            shaped[key] = (
                value.removeprefix("odrl:") if key == "operator" and isinstance(value, str) else value
            )
    return shaped


def _as_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, int | float) else value


def _require_shape(terms: Document) -> None:
    if "permission" not in terms and "prohibition" not in terms:
        raise PolicyError('the protocol needs a "permission" or a "prohibition".')
    profile = terms.get("profile", [])
    if not all(isinstance(each, str) for each in (profile if isinstance(profile, list) else [profile])):
        raise PolicyError('the protocol needs each "profile" as text.')
    for kind in RULE_KINDS:
        for rule in terms.get(kind, ()):
            if not (isinstance(rule, dict) and isinstance(rule.get("action"), str)):
                raise PolicyError(f'the protocol needs the "action" of each {kind} as plain text.')
            if "target" in rule:
                raise PolicyError(f"the {kind} has a target of its own, and the protocol allows none.")
            for constraint in rule.get("constraint", ()):
                _require_constraint(constraint, f'{kind} "{rule["action"]}"')


def _require_constraint(node: Any, where: str) -> None:
    if isinstance(node, dict) and len(connectives := node.keys() & set(CONNECTIVES)) == 1:
        for member in node[connectives.pop()]:
            _require_constraint(member, where)
    elif not (
        isinstance(node, dict)
        and isinstance(node.get("leftOperand"), str)
        and node.get("operator") in tuple(OPERATORS)
        and node.get("rightOperand") is not None
    ):
        raise PolicyError(
            f'{where}: the protocol needs a "leftOperand" as text, one of ODRL\'s operators and a '
            '"rightOperand" in each constraint.'
        )


def _refuse_own_context(value: Any) -> None:
    if isinstance(value, dict) and "@context" in value:
        raise PolicyError('a policy may have no "@context" of its own. Name contexts in the message.')
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            _refuse_own_context(part)
