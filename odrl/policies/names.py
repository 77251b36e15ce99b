"""The one spelling of each name, and how to write it so that ODRL's own context expands it as meant."""

from collections.abc import Collection
from functools import lru_cache

from odrl.policies.contexts import MISTYPED, ODRL_TERMS
from odrl.policies.vocabulary import NAMESPACE, PREFIXES, RELATIONS, TERMS

# People write ODRL's namespace with "https" too.
_NAMESPACES = [*PREFIXES.items(), ("odrl", NAMESPACE.replace("http:", "https:"))]
_SAFE_ALONE = ODRL_TERMS - set(MISTYPED.values())

VOCABULARY = frozenset(name for name in ODRL_TERMS | TERMS | RELATIONS if ":" not in name)


@lru_cache(maxsize=4096)
def compact(name: str) -> str:
    """An IRI in a well-known namespace with that one's prefix, and any other name as it is."""
    for prefix, namespace in _NAMESPACES:
        if name.startswith(namespace) and name != namespace:
            return f"{prefix}:{name.removeprefix(namespace)}"
    return name


@lru_cache(maxsize=4096)
def spelled(name: str) -> str:
    """The spelling of a property, an action, an operand or an operator: ODRL's own have no prefix."""
    prefix, _, rest = (name := compact(name)).partition(":")
    return MISTYPED.get(rest, rest) if prefix == "odrl" and rest else name


def as_iri(name: str, coined: Collection[str] = ()) -> str:
    """A spelled name for an `@id`, where no term of the context applies."""
    return f"odrl:{name}" if name in VOCABULARY or name in coined else name


def as_term(name: str, coined: Collection[str] = ()) -> str:
    """A spelled name for a key, an action, an operand or an operator."""
    return name if name in _SAFE_ALONE else as_iri(name, coined)


def as_key(name: str) -> str:
    """A property or a type that is carried along unread, in the shortest form that keeps its meaning."""
    return spelled(name) if spelled(name) in _SAFE_ALONE else compact(name)
