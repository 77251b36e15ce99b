"""Writes a policy as JSON-LD that ODRL's own context expands as meant, and that reads back the same."""

import json
from typing import Any

from odrl.policies.model import Condition, Document, Extras, Logical, Named, Policy, Reference, Rule, Value
from odrl.policies.names import as_iri, as_term
from odrl.policies.vocabulary import CONTEXT, RULE_KINDS


def write_policy(policy: Policy) -> Document:
    writer = _Writer(policy.coined)
    # ODRL's context comes last, so that its terms hold whatever the others define.
    document: Document = {
        "@context": [*map(json.loads, policy.context), CONTEXT] if policy.context else CONTEXT
    }
    if policy.type:
        document["@type"] = as_iri(policy.type, policy.coined)
    document |= writer.rule(policy.shared)
    if policy.conflict:
        document["conflict"] = as_term(policy.conflict, policy.coined)
    for kind in RULE_KINDS:
        if rules := [writer.rule(rule) for rule in policy.rules if rule.kind == kind]:
            document[kind] = rules
    if not policy.rules:
        document["permission"] = []
    return document


class _Writer:
    def __init__(self, coined: frozenset[str]) -> None:
        self._coined = coined
        self._identified: dict[str, object] = {}

    def _start(self, part: object, extras: Extras) -> Document:
        node = {key: json.loads(text) for key, text in extras}
        # JSON-LD would merge two parts that have one identifier, as a copy has once it is edited.
        if "@id" in node and self._identified.setdefault(str(node["@id"]), part) != part:
            del node["@id"]
        return node

    def rule(self, rule: Rule) -> Document:
        node = self._start(rule, rule.extras)
        if actions := list(map(self._action, rule.actions)):
            node["action"] = actions if len(actions) > 1 else actions[0]
        for relation, entities in rule.relations:
            key = as_term(relation)
            if written := [self._entity(entity, is_link=key == relation) for entity in entities]:
                node[key] = written if len(written) > 1 else written[0]
        if rule.constraints:
            node["constraint"] = list(map(self._condition, rule.constraints))
        for duty in rule.duties:
            node.setdefault(duty.kind, []).append(self.rule(duty))
        return node

    def _action(self, action: Named) -> str | Document:
        name = action.name or ""
        if not (action.extras or action.refinements):
            return as_term(name, self._coined)
        node = self._refined(action)
        itself = {"@id": as_iri(name, self._coined)}
        itself |= {key: node.pop(key) for key in ("includedIn", "implies") if key in node}
        return {"rdf:value": itself, **node} if node else itself

    def _entity(self, entity: Named, is_link: bool) -> str | Document:
        node = self._refined(entity)
        if entity.name is None:
            return node
        return {"@id": entity.name, **node} if node or not is_link else entity.name

    def _refined(self, named: Named) -> Document:
        node = self._start(named, named.extras)
        if named.refinements:
            node["refinement"] = list(map(self._condition, named.refinements))
        return node

    def _condition(self, condition: Condition) -> Document:
        if isinstance(condition, Reference):
            return {"@id": condition.uid}
        node = self._start(condition, condition.extras) if condition.extras else {}
        if isinstance(condition, Logical):
            members = list(map(self._condition, condition.members))
            return node | {condition.connective: {"@list": members} if condition.is_list else members}
        values = list(map(_value, condition.values))
        node["leftOperand"] = as_term(condition.operand, self._coined)
        node["operator"] = as_term(condition.operator, self._coined)
        node["rightOperandReference" if condition.by_reference else "rightOperand"] = (
            values if condition.listed else values[0]
        )
        if condition.unit:
            node["unit"] = condition.unit
        if condition.datatype:
            node[as_term("dataType")] = condition.datatype
        return node


def _value(value: Value) -> Any:
    written = json.loads(value.text) if value.form == "json" else value.text
    if value.form == "iri":
        return {"@id": written}
    if not (value.datatype or value.language):
        return written
    literal = {"@value": written, "@type": value.datatype, "@language": value.language}
    return {key: part for key, part in literal.items() if key == "@value" or part}
