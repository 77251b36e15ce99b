"""A first look at a document: its size, and whether it can be read without JSON-LD's expansion."""

from typing import Any

from odrl.policies.contexts import ODRL_TERMS
from odrl.policies.model import PolicyError
from odrl.policies.vocabulary import CONTEXT, NAMESPACE

MAX_DEPTH = 64
MAX_VALUES = 200_000
MAX_CONTEXTS = 200

_INERT_KEYS = (ODRL_TERMS - {"assigneeOf", "assignerOf"}) | {"uid", "type", "rdf:value"}
_INERT_KEYS |= {"@context", "@id", "@type", "@value", "@language", "@list"}
_RESHAPING_KEYS = frozenset({"@graph", "@included", "@nest", "@reverse"})


class Survey:
    """Raises `PolicyError` past a limit."""

    def __init__(self, document: object) -> None:
        self.described: dict[str, dict[str, Any]] = {}
        """The objects that others may refer to by their identifier."""
        self.contexts = 0
        self._document = document
        self._keys: set[str] = set()
        self._values = self._descriptions = 0
        self._visit([document], 0)
        if self.contexts > MAX_CONTEXTS:
            raise PolicyError(f"the document has more than {MAX_CONTEXTS} contexts. State them once.")

    def _visit(self, container: dict[str, Any] | list[Any], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise PolicyError(f"the document is nested more than {MAX_DEPTH} levels deep.")
        self._values += len(container)
        if self._values > MAX_VALUES:
            raise PolicyError(f"the document has more than {MAX_VALUES:,} values. Split it up.")
        if isinstance(container, dict):
            self._keys.update(container)
            if "@context" in container:
                context = container["@context"]
                self.contexts += len(context) if isinstance(context, list) and context else 1
            uid = container.get("@id") or container.get("uid")
            if isinstance(uid, str) and container.keys() - {"@id", "uid", "@type", "type"}:
                self.described.setdefault(uid, container)
                self._descriptions += container is not self._document
        for value in container.values() if isinstance(container, dict) else container:
            if isinstance(value, dict | list):
                self._visit(value, depth + 1)

    def needs_expansion(self, text: str) -> bool:
        """Expansion costs more than a whole move, and changes nothing in what Parley usually writes."""
        if not self.contexts:
            return any(key in _RESHAPING_KEYS or key.startswith(NAMESPACE) for key in self._keys)
        is_under_odrl = isinstance(self._document, dict) and self._document.get("@context") == CONTEXT
        is_simple = self.contexts == 1 and not self._descriptions and self._keys <= _INERT_KEYS
        return not (is_under_odrl and is_simple) or "https://www.w3.org/ns/odrl/" in text
