"""JSON schemas of replies, with a scenario's own ids, for servers that can hold a model to one."""

from collections.abc import Iterable
from typing import Any

from mediation.scenarios.schema import Agenda
from parley.llm.core import object_schema

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
# Servers enforce a list of numbers, but not a range.
RATING: Schema = {"type": "number", "enum": [tenths / 10 for tenths in range(10, 51)]}
SHARE: Schema = {"type": "number", "enum": [twentieths / 20 for twentieths in range(21)]}


def one_of(names: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(names)}


def or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def exactly(count: int, item: Schema) -> Schema:
    return {"type": "array", "items": item, "minItems": count, "maxItems": count}


def topic_list(agenda: Agenda) -> Schema:
    topics = one_of(topic.id for topic in agenda.topics)
    return {"type": "array", "items": topics, "maxItems": len(agenda.topics)}


def package(agenda: Agenda, *, whole: bool) -> Schema:
    return object_schema({t.id: one_of(t.options) for t in agenda.topics}, None if whole else [])


def utterance(agenda: Agenda, *, may_vote: bool) -> Schema:
    return object_schema(
        {
            "text": TEXT,
            "topics": topic_list(agenda),
            "positions": package(agenda, whole=False),
            "package": or_null(package(agenda, whole=True)),
            **({"vote": or_null({"type": "boolean"})} if may_vote else {}),
            "addressee": or_null(one_of(party.id for party in agenda.parties)),
        }
    )


def stances(agenda: Agenda, *, whole: bool) -> Schema:
    by_topic = object_schema({topic.id: TEXT for topic in agenda.topics}, None if whole else [])
    return object_schema({"stances": by_topic})
