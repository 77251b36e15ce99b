"""What a name means under a JSON-LD context. Remote contexts are never fetched."""

import json
import re
from functools import lru_cache

from odrl.policies.vocabulary import NAMESPACE, PREFIXES, TERMS

_ODRL_CONTEXT = re.compile(r"https?://www\.w3\.org/ns/odrl(\.jsonld|/2/?)?")
_DATASPACE_CONTEXT = re.compile(r"https://w3id\.org/dspace/")
_NAMESPACES = [*PREFIXES.items(), ("odrl", NAMESPACE.replace("http:", "https:"))]


class Context:
    """Gives each name one spelling: bare in ODRL's namespace, prefixed in a well-known one, else its IRI."""

    def __init__(self, entries: tuple[str, ...]) -> None:
        self.entries = entries
        self._definitions = dict(PREFIXES)
        unread = False
        for entry in map(json.loads, entries):
            if isinstance(entry, str):
                unread = unread or not _DATASPACE_CONTEXT.match(entry)
            elif isinstance(entry, dict):
                for term, definition in entry.items():
                    iri = definition.get("@id") if isinstance(definition, dict) else definition
                    if isinstance(iri, str):
                        self._definitions[term] = iri
        # A context that was not read may define any bare name, so `@vocab` cannot be said to apply to it.
        self._vocab = None if unread else self._definitions.get("@vocab")

    def within(self, local: object) -> "Context":
        entries = list(self.entries)
        for entry in local if isinstance(local, list) else [local]:
            if isinstance(entry, dict):
                entry = {term: iri for term, iri in entry.items() if PREFIXES.get(term, ...) != iri}
            if entry and not (isinstance(entry, str) and _ODRL_CONTEXT.fullmatch(entry)):
                text = json.dumps(entry, sort_keys=True)
                entries = [other for other in entries if other != text] + [text]
        return context_of(tuple(entries))

    def identifier(self, name: str) -> str:
        """The spelling of an asset, a party, a unit or a label, to which only prefixes apply."""
        if ":" not in name:
            return name
        prefix, _, rest = name.partition(":")
        if prefix in self._definitions and not rest.startswith("//"):
            name = self._definitions[prefix] + rest
        for prefix, namespace in _NAMESPACES:
            if name.startswith(namespace) and name != namespace:
                rest = name.removeprefix(namespace)
                return rest if prefix == "odrl" else f"{prefix}:{rest}"
        return name

    def term(self, name: str) -> str:
        """The spelling of a property, a type or an operator."""
        return self.identifier(name if name in PREFIXES else self._definitions.get(name, name))

    def concept(self, name: str) -> str:
        """The spelling of an action or a left operand, to which `@vocab` applies as well."""
        if self._vocab and ":" not in name and name not in self._definitions and not _is_odrl(name):
            return self.identifier(self._vocab + name)
        return self.term(name)

    def write_concept(self, name: str) -> str:
        """The shortest text that `concept` reads as `name`."""
        for text in (name.removeprefix(self._vocab or ""), name):
            if self.concept(text) == name:
                return text
        return _in_full(name)

    def write_term(self, name: str) -> str:
        return name if self.term(name) == name else _in_full(name)

    def write_identifier(self, name: str) -> str:
        return name if self.identifier(name) == name else _in_full(name)


@lru_cache(maxsize=256)
def context_of(entries: tuple[str, ...]) -> Context:
    return Context(entries)


def _is_odrl(name: str) -> bool:
    return name in TERMS or name.lower() in TERMS


def _in_full(name: str) -> str:
    prefix, colon, rest = name.partition(":")
    if not colon:
        return NAMESPACE + name
    return PREFIXES[prefix] + rest if prefix in PREFIXES else name
