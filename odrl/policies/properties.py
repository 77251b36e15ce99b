"""Which properties the check understands, which only describe, and which may mean anything."""

import json
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from odrl.policies.model import Condition, Extras, Logical, Named, Reference, Rule
from odrl.policies.names import spelled
from odrl.policies.vocabulary import CONNECTIVES, NESTED_KINDS, RELATIONS, RULE_KINDS, names, same_action

UNDERSTOOD = RELATIONS | {*RULE_KINDS, *NESTED_KINDS, *CONNECTIVES}
UNDERSTOOD |= names(
    """action conflict constraint dataType includedIn leftOperand operator refinement rightOperand
    rightOperandReference source unit value"""
)

_IDENTIFYING = names("@id id odrl:uid profile")
_TYPING = names("@type type rdf:type")
_DESCRIBING = names(
    """altLabel comment contributor created creator date definition description identifier issued label
    modified name note prefLabel publisher seeAlso timestamp title"""
)
_DESCRIBING_NAMESPACES = (
    *("", "dc:", "dct:", "dcterms:", "dspace:", "rdfs:", "schema:", "skos:"),
    *("http://purl.org/dc/elements/1.1/", "https://schema.org/", "https://w3id.org/dspace/2025/1/"),
    *("https://w3id.org/dspace/2024/1/", "https://w3id.org/dspace/v0.8/", "https://w3id.org/edc/v0.0.1/ns/"),
)
_DESCRIPTIVE = {namespace + name for namespace in _DESCRIBING_NAMESPACES for name in _DESCRIBING}
_DESCRIPTIVE |= {"dct:source", *_IDENTIFYING, *_TYPING}
_OF_AN_ENTITY = ("source", "partOf", "hasPolicy", "foaf:", "vcard:")
_RULE_CLASSES = {"Permission": "permission", "Prohibition": "prohibition"}


class Unknown(NamedTuple):
    """A property that may mean anything. Two are equal if their values are, however those are spelled."""

    name: str
    value: str
    holder: str = ""
    """The part of the rule that has it, if not the rule itself: "action", a relation or an operand."""


def is_descriptive(name: str) -> bool:
    return name in _DESCRIPTIVE


def is_unknown(name: str, text: str, holder: str = "", kind: str = "") -> bool:
    """`text` is the JSON of the value, and `kind` that of the rule."""
    if name in _TYPING and kind and not holder:
        return any(_RULE_CLASSES.get(each, kind) != kind for each in _names_in(json.loads(text)))
    if name in _DESCRIPTIVE or text in ("[]", "null"):
        return False
    if holder == "action":
        return name != "includedIn" or not _names_actions_alone(json.loads(text))
    return not (holder in RELATIONS and name.startswith(_OF_AN_ENTITY))


def _names_actions_alone(value: Any) -> bool:
    if isinstance(value, dict):
        return all(
            _names_actions_alone(part)
            if spelled(key) == "includedIn"
            else key == "uid" or is_descriptive(key)
            for key, part in value.items()
        )
    return not isinstance(value, list) or all(map(_names_actions_alone, value))


@lru_cache(maxsize=4096)
def unknown_in(rule: Rule) -> frozenset[Unknown]:
    """On the rule, its actions, targets, parties and constraints. Its duties are rules of their own."""
    return frozenset(
        Unknown(name, json.dumps(_essence(json.loads(text)), sort_keys=True, ensure_ascii=False), holder)
        for holder, extras in _holders(rule)
        for name, text in extras
        if is_unknown(name, text, holder, rule.kind)
    )


def _holders(rule: Rule) -> Iterator[tuple[str, Extras]]:
    yield "", rule.extras
    yield from _condition_holders(rule.constraints)
    for holder, parts in (("action", rule.actions), *rule.relations):
        for part in parts:
            yield holder, part.extras
            yield from _condition_holders(part.refinements)


def _condition_holders(conditions: tuple[Condition, ...]) -> Iterator[tuple[str, Extras]]:
    for condition in conditions:
        if isinstance(condition, Logical):
            yield condition.connective, condition.extras
            yield from _condition_holders(condition.members)
        elif not isinstance(condition, Reference) and condition.extras:
            yield condition.operand, condition.extras


def without_properties(rule: Rule, unwanted: Collection[str]) -> Rule:
    def kept(extras: Extras) -> Extras:
        return tuple(pair for pair in extras if pair[0] not in unwanted)

    def condition(part: Condition) -> Condition:
        if isinstance(part, Logical):
            return part._replace(members=tuple(map(condition, part.members)), extras=kept(part.extras))
        return part if isinstance(part, Reference) else part._replace(extras=kept(part.extras))

    def named(part: Named) -> Named:
        return Named(part.name, tuple(map(condition, part.refinements)), kept(part.extras))

    return rule._replace(
        actions=tuple(map(named, rule.actions)),
        relations=tuple((relation, tuple(map(named, entities))) for relation, entities in rule.relations),
        constraints=tuple(map(condition, rule.constraints)),
        extras=kept(rule.extras),
    )


def _essence(value: Any) -> Any:
    if isinstance(value, list):
        return _essence(value[0]) if len(value) == 1 else sorted(map(_essence, value), key=repr)
    if isinstance(value, dict):
        aliases = {"uid": "@id", "type": "@type"}
        node = {aliases.get(key) or spelled(key): _essence(part) for key, part in sorted(value.items())}
        return next(iter(node.values())) if node.keys() in ({"@id"}, {"@value"}) else node
    return spelled(value) if isinstance(value, str) else value


def _names_in(value: Any) -> list[str]:
    essence = _essence(value)
    return [name for name in (essence if isinstance(essence, list) else [essence]) if isinstance(name, str)]


def declared_inclusions(rule: Rule) -> Iterator[tuple[str, str]]:
    """(narrower, broader) for each `includedIn` on the rule's actions."""
    for action in rule.actions:
        for name, text in action.extras:
            if name == "includedIn":
                yield from _inclusions(action.name or "", _essence(json.loads(text)))


def _inclusions(narrower: str, broader: Any) -> Iterator[tuple[str, str]]:
    for each in broader if isinstance(broader, list) else [broader]:
        # An action with no name still joins those below it to those above it.
        name = each.get("@id", each.get("rdf:value", narrower)) if isinstance(each, dict) else each
        if isinstance(name, str):
            yield same_action(narrower), same_action(name)
            if isinstance(each, dict):
                yield from _inclusions(name, each.get("includedIn", []))
