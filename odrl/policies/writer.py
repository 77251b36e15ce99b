"""Writes a policy as ODRL JSON-LD, in one spelling that reads back as the same policy."""

import json
from typing import Any

from odrl.policies.model import Condition, Document, Extras, Logical, Named, Policy, Reference, Rule, Value
from odrl.policies.names import Context, context_of
from odrl.policies.vocabulary import CONTEXT, POLICY_TYPES, RULE_KINDS


def write_policy(policy: Policy) -> Document:
    context = context_of(policy.context)
    document: Document = {
        "@context": [CONTEXT, *map(json.loads, policy.context)] if policy.context else CONTEXT
    }
    if policy.type:
        document["@type"] = f"odrl:{policy.type}" if policy.type in POLICY_TYPES else policy.type
    document |= _rule(policy.shared, context)
    if policy.conflict:
        document["conflict"] = context.write_term(policy.conflict)
    for kind in RULE_KINDS:
        if rules := [_rule(rule, context) for rule in policy.rules if rule.kind == kind]:
            document[kind] = rules
    if not policy.rules:
        document["permission"] = []
    return document


def _start(extras: Extras, context: Context) -> tuple[Document, Context]:
    node = {key: json.loads(text) for key, text in extras}
    return node, context.within(node["@context"]) if "@context" in node else context


def _rule(rule: Rule, context: Context) -> Document:
    node, context = _start(rule.extras, context)
    for key, parts in (("action", rule.actions), *rule.relations):
        if written := [_named(part, context, is_action=key == "action") for part in parts]:
            node[key] = written if len(written) > 1 else written[0]
    if rule.constraints:
        node["constraint"] = [_condition(condition, context) for condition in rule.constraints]
    for duty in rule.duties:
        node.setdefault(duty.kind, []).append(_rule(duty, context))
    return node


def _named(named: Named, context: Context, is_action: bool) -> str | Document:
    node, context = _start(named.extras, context)
    if named.name is not None:
        name = context.write_concept(named.name) if is_action else context.write_identifier(named.name)
        if not node and not named.refinements:
            return name
        node |= {"rdf:value": {"@id": name}} if is_action else {"@id": name}
    if named.refinements:
        node["refinement"] = [_condition(condition, context) for condition in named.refinements]
    return node


def _condition(condition: Condition, context: Context) -> Document:
    if isinstance(condition, Reference):
        return {"@id": condition.uid}
    node, context = _start(condition.extras, context) if condition.extras else ({}, context)
    if isinstance(condition, Logical):
        return node | {condition.connective: [_condition(member, context) for member in condition.members]}
    values = [_value(value, context) for value in condition.values]
    node["leftOperand"] = context.write_concept(condition.operand)
    node["operator"] = context.write_term(condition.operator)
    node["rightOperandReference" if condition.by_reference else "rightOperand"] = (
        values if condition.listed else values[0]
    )
    if condition.unit:
        node["unit"] = context.write_identifier(condition.unit)
    if condition.datatype:
        node["dataType"] = context.write_identifier(condition.datatype)
    return node


def _value(value: Value, context: Context) -> Any:
    written: Any
    if value.form == "json":
        written = json.loads(value.text)
    else:
        # A label that comes from another document may use a prefix that this one lacks.
        meant = value.expanded or value.text
        written = value.text if context.identifier(value.text) == meant else context.write_identifier(meant)
    if value.form == "iri":
        return {"@id": written}
    if not (value.datatype or value.language):
        return written
    literal = {"@value": written, "@type": value.datatype, "@language": value.language}
    return {key: part for key, part in literal.items() if key == "@value" or part}
