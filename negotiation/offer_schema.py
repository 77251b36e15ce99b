"""The JSON schema of an offer. Some models fill an object only from its declared properties."""

from typing import Any

from negotiation.domains.base import Domain, Feature, Issue
from parley.llm.core import object_schema

# Providers limit the size of a schema. The prompt lists every option anyway.
MOST_LISTED_OPTIONS = 30
JSON_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array"}


def offer_schema(domain: Domain, *, whole: bool) -> dict[str, Any]:
    is_closed = Feature.TABLE in domain.features
    properties = {issue.name: _value_schema(issue, is_closed) for issue in domain.issues}
    return object_schema(properties, None if whole else [])


def _value_schema(issue: Issue, is_closed: bool) -> dict[str, Any]:
    if issue.span:
        return {"type": "number"}
    kind = JSON_TYPES.get(type(issue.values[0]), "string")
    if kind == "array":
        return {"type": kind, "items": {"type": "string"}}
    is_listed = is_closed and kind == "string" and len(issue.values) <= MOST_LISTED_OPTIONS
    return {"type": kind, **({"enum": list(issue.values)} if is_listed else {})}
