"""What a JSON-LD document means, restated as plain JSON: no context, no alias, each node in its place."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple
from uuid import uuid4

from odrl.policies.contexts import LINKS, bundled_context
from odrl.policies.model import PolicyError
from odrl.policies.names import as_key, compact, spelled
from odrl.policies.properties import UNDERSTOOD, is_descriptive
from odrl.policies.survey import MAX_DEPTH, MAX_VALUES
from odrl.policies.vocabulary import CONTEXT, NAMESPACE, PREFIXES, RULE_KINDS

# JSON-LD drops a name that no context defines. Under this vocabulary, it survives and can be told apart.
_UNDEFINED = f"{uuid4().urn}:"
_INVERSES = {f"{NAMESPACE}{party}Of": NAMESPACE + party for party in ("assigner", "assignee")}
_RULE_KEYS = tuple(f'"{NAMESPACE}{kind}": [{{' for kind in RULE_KINDS)

Node = dict[str, Any]


class Plain(NamedTuple):
    document: object
    is_linked: bool = False
    """Whether a context gives the document its ODRL meaning."""
    undefined: tuple[str, ...] = ()
    """Names that look like ODRL's, and that the context does not make so."""
    unread: tuple[str, ...] = ()
    """The addresses of contexts that are not bundled."""


def as_plain(document: object, has_context: bool) -> Plain:
    """A document whose own context defines no rule is read under ODRL's, like one that has no context."""
    document = _with_lists_kept(document)
    if has_context:
        expansion = _Expansion()
        try:
            expanded = expansion.expand(document, [PREFIXES])
        except PolicyError:
            expanded = []
        if any(map(json.dumps(expanded).__contains__, _RULE_KEYS)):
            return expansion.restate(expanded, is_linked=True)
    expansion = _Expansion()
    return expansion.restate(expansion.expand(document, [CONTEXT]), is_linked=False)


def _with_lists_kept(value: object, key: str = "") -> object:
    """Expansion would make ["a,b"] and "a,b" the same, and some connectors split only the second."""
    if isinstance(value, dict):
        return {key: _with_lists_kept(part, key) for key, part in value.items()}
    if not isinstance(value, list):
        return value
    if key.endswith("rightOperand") and len(value) == 1 and isinstance(value[0], str) and "," in value[0]:
        return {"@list": value}
    return list(map(_with_lists_kept, value))


class _Graph:
    """All that a graph says of each node, wherever it says it."""

    def __init__(self, items: list[Node]) -> None:
        self.nodes: dict[str, dict[str, list[Any]]] = {}
        self.referred: set[str] = set()
        self._numbers = count()
        for item in items:
            self._add(item)

    def _add(self, item: Node) -> Node:
        if "@value" in item:
            return {key: part for key, part in item.items() if key != "@index"}
        if "@list" in item:
            members = list(map(self._add, item["@list"]))
            self.referred.update(member["@id"] for member in members if "@id" in member)
            return {"@list": members}
        uid = item.get("@id") or f"_:{_UNDEFINED}{next(self._numbers)}"
        node = self.nodes.setdefault(uid, {})
        reverse = [*item.get("@reverse", {}).items()]
        for key, values in item.items():
            if key in ("@type", "@graph"):
                node.setdefault(key, []).extend(values)
            elif key == "@included":
                for included in values:
                    self._add(included)
            elif key in _INVERSES:
                reverse.append((_INVERSES[key], values))
            elif not key.startswith("@"):
                self._link(uid, key, list(map(self._add, values)))
        for key, subjects in reverse:
            for subject in map(self._add, subjects):
                if "@id" in subject:
                    self._link(subject["@id"], key, [{"@id": uid}])
        return {"@id": uid}

    def _link(self, uid: str, key: str, values: list[Node]) -> None:
        self.nodes[uid].setdefault(key, []).extend(values)
        self.referred.update(value["@id"] for value in values if value.get("@id", uid) != uid)


class _Expansion:
    def __init__(self) -> None:
        self._dropped: dict[str, None] = {}
        self._lookalikes: dict[str, None] = {}
        self._unread: dict[str, None] = {}
        self._room = MAX_VALUES

    def expand(self, document: object, first: list[object]) -> list[Node]:
        # Importing PyLD takes longer than most commands do, and plain documents do not need it.
        from pyld import ContextResolver, jsonld

        options = {
            "base": None,
            "expandContext": [*first, {"@vocab": _UNDEFINED}],
            "documentLoader": self._load,
            # PyLD's own cache is shared between threads and documents.
            "contextResolver": ContextResolver({}, self._load),
        }
        try:
            return jsonld.expand(document, options, on_property_dropped=self._note_dropped)
        except jsonld.JsonLdError as error:
            while isinstance(error.__cause__, jsonld.JsonLdError):
                error = error.__cause__
            raise PolicyError(f"the document is not valid JSON-LD. {error.args[0]}") from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            # PyLD does not check every part before it uses it.
            raise PolicyError('the document is not valid JSON-LD. Check each "@" keyword in it.') from None

    def _load(self, address: str, options: object = None) -> Node:
        if (context := bundled_context(address)) is None:
            self._unread[address] = None
        return {"contextUrl": None, "documentUrl": address, "document": {"@context": context or {}}}

    def _note_dropped(self, name: str | None) -> None:
        if not (name and is_descriptive(name)):
            self._dropped[name or "a key that the context maps to null"] = None

    def restate(self, expanded: list[Node], is_linked: bool) -> Plain:
        document = list(self._roots(expanded, 0))
        undefined = self._dropped | (self._lookalikes if is_linked else {})
        return Plain(document, is_linked, tuple(undefined), tuple(self._unread))

    def _roots(self, items: list[Node], depth: int) -> Iterator[Any]:
        graph = _Graph(items)
        placed: set[str] = set()

        def embed(value: Node, key: str, path: tuple[str, ...]) -> Any:
            self._room -= 1
            if self._room < 0 or depth + len(path) > MAX_DEPTH // 2:
                raise PolicyError("the document's parts refer to each other too often, or nest too deep.")
            if "@list" in value:
                return {"@list": [embed(member, key, path) for member in value["@list"]]}
            if "@value" in value:
                return self._literal(value, key)
            uid = value["@id"]
            if uid in path or not graph.nodes[uid]:
                return self._reference(uid, key)
            placed.add(uid)
            node: Node = {} if uid.startswith("_:") else {"@id": self._name(uid)}
            for iri, values in graph.nodes[uid].items():
                name = self._key(iri)
                if iri == "@graph":
                    parts = list(self._roots(values, depth + len(path) + 1))
                elif iri == "@type":
                    parts = list(dict.fromkeys(map(self._name, values)))
                else:
                    distinct = {json.dumps(each, sort_keys=True): each for each in values}
                    parts = [embed(each, name, (*path, uid)) for each in distinct.values()]
                node.setdefault(name, []).extend(parts)
            return {
                name: parts[0] if isinstance(parts, list) and len(parts) == 1 else parts
                for name, parts in node.items()
            }

        for uid in sorted(graph.nodes, key=graph.referred.__contains__):
            if uid not in placed and graph.nodes[uid]:
                yield embed({"@id": uid}, "", ())

    def _literal(self, value: Node, key: str) -> Any:
        # ODRL's context gives these two a type of its own accord.
        if value.keys() == {"@value"} or spelled(key) in ("rightOperandReference", "dataType"):
            return value["@value"]
        return value | {"@type": self._name(value["@type"])} if "@type" in value else value

    def _reference(self, uid: str, key: str) -> Any:
        if uid.startswith(f"_:{_UNDEFINED}"):
            return {}
        return self._name(uid) if key in LINKS or uid.startswith(_UNDEFINED) else {"@id": self._name(uid)}

    def _key(self, iri: str) -> str:
        name = self._name(iri)
        if iri.startswith(_UNDEFINED) and name in UNDERSTOOD:
            self._lookalikes[name] = None
        return as_key(name)

    def _name(self, iri: str) -> str:
        if spelled(iri) != iri and not iri.startswith(tuple(PREFIXES.values())):
            self._lookalikes[iri] = None
        return compact(iri.removeprefix(_UNDEFINED))
