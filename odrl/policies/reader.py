"""Reads ODRL JSON-LD, however it is spelled and whatever it is wrapped in."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from odrl.policies.model import (
    Condition,
    Constraint,
    Extras,
    Logical,
    Named,
    Policy,
    PolicyError,
    Reference,
    Rule,
    Value,
)
from odrl.policies.names import Context, context_of
from odrl.policies.vocabulary import (
    CONNECTIVES,
    NESTED_KINDS,
    POLICY_TYPES,
    RELATIONS,
    RULE_KINDS,
    SET_OPERATORS,
)

MAX_DEPTH = 64
MAX_VALUES = 200_000
MAX_RULES = 500
MAX_CONSTRAINTS = 5_000
_LONGEST_REMEMBERED = 20_000

_LISTS = frozenset(
    {*RULE_KINDS, *NESTED_KINDS, *CONNECTIVES, *RELATIONS, "action", "constraint", "refinement"}
)
_KEYS = {key: key for key in (*_LISTS, "leftOperand", "operator", "rightOperand", "rightOperandReference")}
_KEYS |= {key: key for key in ("unit", "dataType", "conflict", "@id", "@type", "@value", "@context")}
_KEYS |= {"uid": "@id", "id": "@id", "type": "@type", "odrl:uid": "odrl:uid"}

# Carried along as an unknown property, a misspelt "constraints" would lift a limit without a word.
_MISSPELT = {key.lower() + plural: key for key in (*_LISTS, "conflict", "unit") for plural in ("", "s")}
_MISSPELT |= {"duties": "duty", "remedies": "remedy"}

Node = dict[str, Any]


def read_policy(document: object) -> Policy:
    """The one policy in a document. An empty document is a policy without rules."""
    if isinstance(document, Policy):
        return document
    if document is None or document == {}:
        return Policy()
    policies = read_policies(document)
    if len(policies) > 1:
        raise PolicyError(f"the document holds {len(policies)} policies. Give one of them alone.")
    return policies[0]


def read_policies(document: object) -> list[Policy]:
    """Every policy in a document, a catalogue or a protocol message."""
    try:
        text = json.dumps(document, allow_nan=False)
    except RecursionError:
        raise PolicyError(f"the document is nested more than {MAX_DEPTH} levels deep.") from None
    except (TypeError, ValueError) as error:
        raise PolicyError(f"the document is not JSON: {error}.") from None
    return list(_read_remembering(text) if len(text) <= _LONGEST_REMEMBERED else _read(text))


def _read(text: str) -> list[Policy]:
    document = json.loads(text)
    reader = _Reader(document)
    policies = [reader.policy(*found) for found in _find_policies(document, context_of(()))]
    if not policies:
        raise PolicyError(
            'no ODRL policy found. A policy is an object with a "permission", "prohibition" or "obligation".'
        )
    return policies


# Callers hold plain dicts, and bring the same hard policy again with every offer.
_read_remembering = lru_cache(maxsize=256)(_read)


def is_bare_policy(document: object) -> bool:
    """Whether the document is the policy itself, with nothing around it."""
    return isinstance(document, dict) and _is_policy(*_open(document, context_of(()), "policy"))


def _find_policies(value: object, context: Context) -> Iterator[tuple[Node, Context]]:
    if isinstance(value, list):
        for item in value:
            yield from _find_policies(item, context)
    elif isinstance(value, dict):
        node, context = _open(value, context, "policy")
        if _is_policy(node, context):
            yield node, context
        else:
            node.pop("@context", None)
            yield from _find_policies(list(node.values()), context)


def _is_policy(node: Node, context: Context) -> bool:
    types = [context.term(name) for name in _many(node.get("@type")) if isinstance(name, str)]
    return any(kind in node for kind in RULE_KINDS) or not POLICY_TYPES.isdisjoint(types)


def _open(written: Node, context: Context, where: str) -> tuple[Node, Context]:
    """An object with its keys in one spelling, and the context that holds inside it."""
    if "@context" in written:
        context = context.within(written["@context"])
    node: Node = {}
    for key, value in written.items():
        name = _KEYS.get(key) or context.term(key)
        name = "odrl:uid" if name == "uid" else _KEYS.get(name, name)
        if name not in node or node[name] == value:
            node[name] = value
        elif name in _LISTS:
            node[name] = _many(node[name]) + _many(value)
        elif name in ("@id", "@type"):
            # A catalogue may have an "id" of its own beside its "@id".
            node[f"odrl:{key}" if key == "uid" else key.lstrip("@")] = value
        else:
            raise PolicyError(f'{where}: "{name}" is given twice, with different values. Keep one.')
    return node, context


def _many(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and len(value) == 1 and ("@list" in value or "@set" in value):
        return _many(*value.values())
    return [] if value is None else [value]


def _show(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:59] + "…"


class _Reader:
    def __init__(self, document: object) -> None:
        self._described: dict[str, Node] = {}
        self._room = {"values": MAX_VALUES, "rules": MAX_RULES, "constraints": MAX_CONSTRAINTS}
        self._survey([document], 0)

    def _survey(self, container: Node | list[Any], depth: int) -> None:
        """Checks the limits, and notes the objects that others may refer to by their identifier."""
        if depth > MAX_DEPTH:
            raise PolicyError(f"the document is nested more than {MAX_DEPTH} levels deep.")
        self._spend("values", MAX_VALUES, len(container))
        if isinstance(container, dict):
            uid = container.get("@id") or container.get("uid")
            if isinstance(uid, str) and container.keys() - {"@id", "uid", "@type", "type"}:
                self._described.setdefault(uid, container)
        for value in container.values() if isinstance(container, dict) else container:
            if isinstance(value, dict | list):
                self._survey(value, depth + 1)

    def _spend(self, what: str, limit: int, amount: int = 1) -> None:
        self._room[what] -= amount
        if self._room[what] < 0:
            raise PolicyError(f"the document has more than {limit:,} {what}. Split it up.")

    def _resolve(self, written: object, context: Context, where: str, depth: int) -> tuple[Node, Context]:
        """Opens a rule or a constraint, which may be given by its identifier alone."""
        if depth > MAX_DEPTH // 2:
            place = where.split(",")[0]
            raise PolicyError(f"{place}: its parts refer to themselves, or nest more than {depth - 1} deep.")
        if isinstance(written, str) and (":" in written or written in self._described):
            written = {"@id": written}
        if not isinstance(written, dict):
            raise PolicyError(f"{where}: {_show(written)} is not an object. Write it between braces.")
        node, inner = _open(written, context, where)
        if (
            node.keys() <= {"@id", "@type"}
            and isinstance(uid := node.get("@id"), str)
            and uid in self._described
        ):
            return _open(self._described[uid], context, where)
        return node, inner

    def policy(self, node: Node, context: Context) -> Policy:
        self._room |= {"rules": MAX_RULES}
        node.pop("@context", None)
        types = [context.term(_name(name, "policy", "@type")) for name in _many(node.pop("@type", None))]
        if len(types) > 1:
            node["rdf:type"] = [{"@id": name} for name in types[1:]]
        conflict = node.pop("conflict", None)
        written = [(kind, _many(node.pop(kind, None))) for kind in RULE_KINDS]
        shared = self._rule_from("policy", node, context, "policy", 0)
        return Policy(
            rules=tuple(
                self._rule(kind, rule, context, f"{kind} {number}", 0, needs_action=not shared.actions)
                for kind, rules in written
                for number, rule in enumerate(rules, 1)
            ),
            shared=shared,
            type=types[0] if types else None,
            conflict=None if conflict is None else context.term(_name(conflict, "policy", "conflict")),
            context=context.entries,
        )

    def _rule(
        self, kind: str, written: object, context: Context, where: str, depth: int, needs_action: bool = True
    ) -> Rule:
        self._spend("rules", MAX_RULES)
        node, context = self._resolve(written, context, where, depth)
        defined_elsewhere = "@id" in node and node.keys() <= {"@id", "@type"}
        rule = self._rule_from(kind, node, context, where, depth)
        if needs_action and not rule.actions and not defined_elsewhere:
            raise PolicyError(f'{where}: it has no "action". Give it one, such as "use".')
        return rule

    def _rule_from(self, kind: str, node: Node, context: Context, where: str, depth: int) -> Rule:
        actions = tuple(self._named(one, context, where, "action") for one in _many(node.pop("action", None)))
        if actions and kind != "policy":
            where = f'{where.rpartition(" ")[0]} "{actions[0].name}"'
        constraints = self._conditions(node.pop("constraint", None), context, where, "constraint", depth)
        if not node:
            return Rule(kind, actions, (), constraints)
        relations = tuple(
            (name, entities)
            for name in sorted(RELATIONS.intersection(node))
            if (entities := tuple(self._named(one, context, where, name) for one in _many(node.pop(name))))
        )
        duties = tuple(
            self._rule(nested, duty, context, f"{where}, {nested} {number}", depth + 1)
            for nested in NESTED_KINDS
            for number, duty in enumerate(_many(node.pop(nested, None)), 1)
        )
        if node.get("refinement"):
            raise PolicyError(f'{where}: a "refinement" belongs inside the action, the target or the party.')
        return Rule(kind, actions, relations, constraints, duties, _extras(node, context, where))

    def _named(self, written: object, context: Context, where: str, role: str) -> Named:
        spell = context.concept if role == "action" else context.identifier
        if not isinstance(written, dict):
            return Named(spell(_name(written, where, role)))
        node, context = _open(written, context, where)
        spell = context.concept if role == "action" else context.identifier
        # Older connectors write an action as {"odrl:type": "odrl:use"}.
        keys = ("rdf:value", "value", "@id", "@value", "@type") if role == "action" else ("@id", "@value")
        key = next((key for key in keys if key in node), None)
        if key is None and role == "action":
            raise PolicyError(f'{where}: its action has no name. Give it an "rdf:value", such as "use".')
        name = spell(_name(node.pop(key), where, role)) if key else None
        if node.get("constraint"):
            node["refinement"] = _many(node.get("refinement")) + _many(node.pop("constraint"))
        refinements = self._conditions(node.pop("refinement", None), context, where, f"{role} refinement", 0)
        return Named(name, refinements, _extras(node, context, where))

    def _conditions(
        self, written: object, context: Context, where: str, called: str, depth: int
    ) -> tuple[Condition, ...]:
        return tuple(
            self._condition(one, context, f"{where}, {called} {number}", depth + 1)
            for number, one in enumerate(_many(written), 1)
        )

    def _condition(self, written: object, context: Context, where: str, depth: int) -> Condition:
        self._spend("constraints", MAX_CONSTRAINTS)
        node, context = self._resolve(written, context, where, depth)
        if "leftOperand" in node and node.keys().isdisjoint(CONNECTIVES):
            return _constraint(node, context, where)
        if "@id" in node and node.keys() <= {"@id", "@type"}:
            return Reference(context.identifier(_name(node["@id"], where, "@id")))
        connectives = [key for key in (*CONNECTIVES, "leftOperand") if key in node]
        if not connectives:
            raise PolicyError(f'{where}: it has no "leftOperand", and no "and", "or" or "xone".')
        if len(connectives) > 1:
            raise PolicyError(
                f'{where}: it has both "{connectives[0]}" and "{connectives[1]}". Split it in two.'
            )
        members = self._conditions(
            node.pop(connectives[0]), context, where, f'"{connectives[0]}" member', depth
        )
        return Logical(connectives[0], members, _extras(node, context, where))


def _constraint(node: Node, context: Context, where: str) -> Constraint:
    operand = context.concept(_name(node.pop("leftOperand"), where, "leftOperand"))
    operator = context.term(_name(node.pop("operator", None), where, "operator"))
    by_reference = "rightOperandReference" in node
    if by_reference and "rightOperand" in node:
        raise PolicyError(f'{where}: it has both a "rightOperand" and a "rightOperandReference". Keep one.')
    right = node.pop("rightOperandReference" if by_reference else "rightOperand", None)
    if right is None:
        raise PolicyError(
            f'{where}: it has no "rightOperand". Give the value that "{operand}" is compared with.'
        )
    written = _many(right)
    values = tuple(_value(one, context, where) for one in written)
    listed = len(values) != 1 or (
        operator in SET_OPERATORS and (written[0] is not right or "," not in values[0].text)
    )
    if not node:
        return Constraint(operand, operator, values, listed, None, None, by_reference)
    unit, datatype = (
        None if (name := node.pop(key, None)) is None else context.identifier(_name(name, where, key))
        for key in ("unit", "dataType")
    )
    extras = _extras(node, context, where)
    return Constraint(operand, operator, values, listed, unit, datatype, by_reference, extras)


def _value(written: object, context: Context, where: str) -> Value:
    if isinstance(written, str):
        expanded = context.identifier(written)
        return Value(written, "string", None, None, None if expanded == written else expanded)
    if isinstance(written, dict):
        node, inner = _open(written, context, where)
        if node.keys() == {"@id"} and isinstance(node["@id"], str):
            return _value(node["@id"], inner, where)._replace(form="iri")
        is_literal = node.keys() <= {"@value", "@type", "@language"} and "@value" in node
        if is_literal and all(isinstance(node.get(key, ""), str) for key in ("@type", "@language")):
            datatype = inner.identifier(node["@type"]) if "@type" in node else None
            value = _value(node["@value"], inner, where)
            return value._replace(datatype=datatype, language=node.get("@language"))
    return Value(str(written) if type(written) is int else json.dumps(written, sort_keys=True), "json")


def _name(written: object, where: str, key: str) -> str:
    name = written
    if isinstance(name, list) and len(name) == 1:
        name = name[0]
    if isinstance(name, dict):
        name = next((name[key] for key in ("@id", "uid", "id", "@value") if key in name), name)
    if written is None:
        raise PolicyError(f'{where}: it has no "{key}".')
    if not isinstance(name, str) or not name.strip():
        raise PolicyError(f'{where}: its "{key}" is {_show(written)}. Write one name, as text.')
    return name


def _extras(node: Node, context: Context, where: str) -> Extras:
    for key in node:
        if (meant := _MISSPELT.get(key.lower().strip(), key)) != key:
            raise PolicyError(f'{where}: "{key}" is not an ODRL property. Write "{meant}".')
    if isinstance(node.get("@type"), str):
        node["@type"] = context.term(node["@type"])
    return tuple(sorted((key, json.dumps(value, sort_keys=True)) for key, value in node.items()))
