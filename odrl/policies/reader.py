"""Reads ODRL JSON-LD, however it is spelled and whatever it is wrapped in."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from odrl.policies.expansion import Plain, as_plain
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
from odrl.policies.names import VOCABULARY, as_iri, as_key, compact, spelled
from odrl.policies.properties import is_descriptive
from odrl.policies.survey import MAX_DEPTH, Survey
from odrl.policies.vocabulary import (
    CONNECTIVES,
    NESTED_KINDS,
    POLICY_TYPES,
    RELATIONS,
    RULE_KINDS,
    SET_OPERATORS,
)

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
    survey = Survey(document)
    plain = Plain(document, is_linked=bool(survey.contexts))
    if survey.needs_expansion(text):
        plain = as_plain(document, has_context=bool(survey.contexts))
        survey = Survey(plain.document)
    reader = _Reader(plain, survey.described)
    policies: list[Policy] = []
    identified: set[Policy] = set()
    for node in _find_policies(plain.document):
        has_identifier = "@id" in node
        # A graph may refer to one policy from several places.
        if (policy := reader.policy(node)) not in identified:
            policies.append(policy)
        if has_identifier:
            identified.add(policy)
    if not policies:
        raise PolicyError(
            'no ODRL policy found. A policy is an object with a "permission", "prohibition" or "obligation".'
        )
    return policies


# Callers hold plain dicts, and bring the same hard policy again with every offer.
_read_remembering = lru_cache(maxsize=256)(_read)


def _find_policies(value: object) -> Iterator[Node]:
    if isinstance(value, list):
        for item in value:
            yield from _find_policies(item)
    elif isinstance(value, dict):
        node = _open(value, "policy")
        node.pop("@context", None)
        types = [spelled(name) for name in _many(node.get("@type")) if isinstance(name, str)]
        if any(kind in node for kind in RULE_KINDS) or not POLICY_TYPES.isdisjoint(types):
            yield node
        else:
            yield from _find_policies(list(node.values()))


def _open(written: Node, where: str) -> Node:
    """An object with its keys in one spelling."""
    node: Node = {}
    for key, value in written.items():
        name = _KEYS.get(key) or (
            "odrl:uid" if spelled(key) == "uid" else _KEYS.get(spelled(key), as_key(key))
        )
        if name not in node or node[name] == value:
            node[name] = value
        elif name in _LISTS:
            node[name] = _many(node[name]) + _many(value)
        elif name in ("@id", "@type"):
            # A catalogue may have an "id" of its own beside its "@id".
            node[f"odrl:{key}" if key == "uid" else key.lstrip("@")] = value
        else:
            raise PolicyError(f'{where}: "{name}" is given twice, with different values. Keep one.')
    return node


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
    def __init__(self, plain: Plain, described: dict[str, Node]) -> None:
        self._plain, self._described = plain, described
        self._room = {"rules": MAX_RULES, "constraints": MAX_CONSTRAINTS}
        self._undefined: dict[str, None] = {}
        self._coined: set[str] = set()

    def _spend(self, what: str, limit: int) -> None:
        self._room[what] -= 1
        if self._room[what] < 0:
            raise PolicyError(f"the document has more than {limit:,} {what}. Split it up.")

    def _resolve(self, written: object, where: str, depth: int) -> Node:
        """Opens a rule or a constraint, which may be given by its identifier alone."""
        if depth > MAX_DEPTH // 2:
            place = where.split(",")[0]
            raise PolicyError(f"{place}: its parts refer to themselves, or nest more than {depth - 1} deep.")
        if isinstance(written, str) and (":" in written or written in self._described):
            written = {"@id": written}
        if not isinstance(written, dict):
            raise PolicyError(f"{where}: {_show(written)} is not an object. Write it between braces.")
        node = _open(written, where)
        if (
            node.keys() <= {"@id", "@type"}
            and isinstance(uid := node.get("@id"), str)
            and uid in self._described
        ):
            return _open(self._described[uid], where)
        return node

    def _term(self, written: object, where: str, key: str) -> str:
        """An action, an operand, an operator, a type or a way to settle conflicts."""
        text = _name(written, where, key)
        name = spelled(text)
        if name not in VOCABULARY:
            if compact(text).startswith("odrl:"):
                self._coined.add(name)
        elif name == text and self._plain.is_linked and isinstance(written, dict) and "@value" not in written:
            # No term applies to an identifier, so this is a relative URL.
            self._undefined[f'{{"@id": "{name}"}}'] = None
        return name

    def policy(self, node: Node) -> Policy:
        self._room["rules"] = MAX_RULES
        self._undefined, self._coined = dict.fromkeys(self._plain.undefined), set()
        types = [self._term(name, "policy", "@type") for name in _many(node.pop("@type", None))]
        types.sort(key=lambda name: name not in POLICY_TYPES)
        if len(types) > 1:
            node["rdf:type"] = [{"@id": as_iri(name, self._coined)} for name in types[1:]]
        conflict = node.pop("conflict", None)
        written = [(kind, _many(node.pop(kind, None))) for kind in RULE_KINDS]
        shared = self._rule_from("policy", node, "policy", 0)
        return Policy(
            rules=tuple(
                self._rule(kind, rule, f"{kind} {number}", 0, needs_action=not shared.actions)
                for kind, rules in written
                for number, rule in enumerate(rules, 1)
            ),
            shared=shared,
            type=types[0] if types else None,
            conflict=None if conflict is None else self._term(conflict, "policy", "conflict"),
            context=tuple(map(json.dumps, self._plain.unread)),
            undefined=tuple(self._undefined),
            coined=frozenset(self._coined),
        )

    def _rule(self, kind: str, written: object, where: str, depth: int, needs_action: bool = True) -> Rule:
        self._spend("rules", MAX_RULES)
        node = self._resolve(written, where, depth)
        defined_elsewhere = "@id" in node and node.keys() <= {"@id", "@type"}
        rule = self._rule_from(kind, node, where, depth)
        if needs_action and not rule.actions and not defined_elsewhere:
            raise PolicyError(f'{where}: it has no "action". Give it one, such as "use".')
        return rule

    def _rule_from(self, kind: str, node: Node, where: str, depth: int) -> Rule:
        actions = tuple(self._action(one, where) for one in _many(node.pop("action", None)))
        if actions and kind != "policy":
            where = f'{where.rpartition(" ")[0]} "{actions[0].name}"'
        constraints = self._conditions(node.pop("constraint", None), where, "constraint", depth)
        if not node:
            return Rule(kind, actions, (), constraints)
        relations = tuple(
            (name, entities)
            for name in sorted(RELATIONS.intersection(node))
            if (entities := tuple(self._entity(one, where, name) for one in _many(node.pop(name))))
        )
        duties = tuple(
            self._rule(nested, duty, f"{where}, {nested} {number}", depth + 1)
            for nested in NESTED_KINDS
            for number, duty in enumerate(_many(node.pop(nested, None)), 1)
        )
        if node.get("refinement"):
            raise PolicyError(f'{where}: a "refinement" belongs inside the action, the target or the party.')
        return Rule(kind, actions, relations, constraints, duties, _extras(node, where))

    def _action(self, written: object, where: str) -> Named:
        if not isinstance(written, dict):
            return Named(self._term(written, where, "action"))
        node = _open(written, where)
        # Older connectors write an action as {"odrl:type": "odrl:use"}.
        keys = ("rdf:value", "value", "odrl:value", "@id", "@value", "@type")
        if (key := next((key for key in keys if key in node), None)) is None:
            raise PolicyError(f'{where}: its action has no name. Give it an "rdf:value", such as "use".')
        itself = {key: node.pop(key)} if key == "@id" else node.pop(key)
        name = self._term(itself, where, "action")
        for described in _many(itself):
            for key, value in _open(described, where).items() if isinstance(described, dict) else ():
                if not key.startswith("@"):
                    node[key] = _many(node[key]) + _many(value) if key in node else value
        if "includedIn" in node:
            broader = [
                as_iri(spelled(one)) if isinstance(one, str) else one for one in _many(node["includedIn"])
            ]
            node["includedIn"] = broader[0] if len(broader) == 1 else broader
        return self._refined(name, node, where, "action")

    def _entity(self, written: object, where: str, relation: str) -> Named:
        if not isinstance(written, dict):
            return Named(compact(_name(written, where, relation)))
        node = _open(written, where)
        key = next((key for key in ("@id", "@value") if key in node), None)
        name = compact(_name(node.pop(key), where, relation)) if key else None
        return self._refined(name, node, where, relation)

    def _refined(self, name: str | None, node: Node, where: str, role: str) -> Named:
        if node.get("constraint"):
            node["refinement"] = _many(node.get("refinement")) + _many(node.pop("constraint"))
        refinements = self._conditions(node.pop("refinement", None), where, f"{role} refinement", 0)
        return Named(name, refinements, _extras(node, where))

    def _conditions(self, written: object, where: str, called: str, depth: int) -> tuple[Condition, ...]:
        return tuple(
            self._condition(one, f"{where}, {called} {number}", depth + 1)
            for number, one in enumerate(_many(written), 1)
        )

    def _condition(self, written: object, where: str, depth: int) -> Condition:
        self._spend("constraints", MAX_CONSTRAINTS)
        node = self._resolve(written, where, depth)
        if "leftOperand" in node and node.keys().isdisjoint(CONNECTIVES):
            return self._constraint(node, where)
        if "@id" in node and node.keys() <= {"@id", "@type"}:
            return Reference(compact(_name(node["@id"], where, "@id")))
        connectives = [key for key in (*CONNECTIVES, "leftOperand") if key in node]
        if not connectives:
            raise PolicyError(f'{where}: it has no "leftOperand", and no "and", "or" or "xone".')
        if len(connectives) > 1:
            raise PolicyError(
                f'{where}: it has both "{connectives[0]}" and "{connectives[1]}". Split it in two.'
            )
        listed = node.pop(connectives[0])
        members = self._conditions(listed, where, f'"{connectives[0]}" member', depth)
        is_list = isinstance(listed, dict) and "@list" in listed
        return Logical(connectives[0], members, _extras(node, where), is_list)

    def _constraint(self, node: Node, where: str) -> Constraint:
        operand = self._term(node.pop("leftOperand"), where, "leftOperand")
        operator = self._term(node.pop("operator", None), where, "operator")
        by_reference = "rightOperandReference" in node
        if by_reference and "rightOperand" in node:
            raise PolicyError(
                f'{where}: it has both a "rightOperand" and a "rightOperandReference". Keep one.'
            )
        right = node.pop("rightOperandReference" if by_reference else "rightOperand", None)
        if right is None:
            raise PolicyError(
                f'{where}: it has no "rightOperand". Give the value that "{operand}" is compared with.'
            )
        written = _many(right)
        values = tuple(_value(one, where) for one in written)
        listed = len(values) != 1 or (
            operator in SET_OPERATORS and (written[0] is not right or "," not in values[0].text)
        )
        if not node:
            return Constraint(operand, operator, values, listed, None, None, by_reference)
        unit, datatype = (
            None if (name := node.pop(key, None)) is None else compact(_name(name, where, key))
            for key in ("unit", "dataType")
        )
        return Constraint(
            operand, operator, values, listed, unit, datatype, by_reference, _extras(node, where)
        )


def _value(written: object, where: str) -> Value:
    if isinstance(written, str):
        meant = spelled(written) if ":" in written else written
        return Value(written, "string", None, None, None if meant == written else meant)
    if not isinstance(written, dict):
        return Value(str(written) if type(written) is int else json.dumps(written, sort_keys=True), "json")
    node = _open(written, where)
    uid = node.get("@id")
    if isinstance(uid, str) and len(node) == 1:
        return _value(uid, where)._replace(form="iri")
    is_literal = node.keys() <= {"@value", "@type", "@language"} and "@value" in node
    if is_literal and all(isinstance(node.get(key, ""), str) for key in ("@type", "@language")):
        datatype = compact(node["@type"]) if "@type" in node else None
        return _value(node["@value"], where)._replace(datatype=datatype, language=node.get("@language"))
    resource = spelled(uid) if isinstance(uid, str) and all(map(is_descriptive, node)) else None
    return Value(json.dumps(written, sort_keys=True), "json", expanded=resource)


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


def _extras(node: Node, where: str) -> Extras:
    for key in node:
        if (meant := _MISSPELT.get(spelled(key).lower().strip(), key)) != key:
            raise PolicyError(f'{where}: "{key}" is not an ODRL property. Write "{meant}".')
    if isinstance(node.get("@type"), str):
        node["@type"] = as_key(node["@type"])
    return tuple(sorted((key, json.dumps(value, sort_keys=True)) for key, value in node.items()))
