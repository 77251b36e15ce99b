"""Local servers leave reasoning and tool calls in a reply's text. These part them from the words."""

import json
import re
import uuid
from collections.abc import Collection
from typing import Any

from parley.documents import read_json
from parley.text import storable

OPENING, CLOSING = "<think>", "</think>"
TAGGED_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
# An object that starts a line and ends a paragraph, or has a code fence to itself.
BARE_JSON = re.compile(
    r"(?:```(?:json)?\s*|^[ \t]*)(\{(?:(?!\n\n|```).)*\})\s*?(?:```|\n\n|\Z)", re.DOTALL | re.MULTILINE
)
# From here on, the text may turn out to be a tool call or a tag.
UNSETTLED = re.compile(r"<tool_call>|\{|```|\S*\Z")


def split_reasoning(text: str, *, starts_reasoning: bool = False) -> tuple[str, str]:
    """The reasoning and the rest. With `starts_reasoning`, text with no closing tag yet is all reasoning."""
    reasoning, closing, rest = text.rpartition(CLOSING)
    if starts_reasoning and not closing:
        return text, ""
    rest, _opening, unfinished = rest.partition(OPENING)
    return (reasoning.replace(OPENING, "") + unfinished).strip(), rest.lstrip() if closing else rest


def has_unmarked_reasoning(text: str) -> bool:
    return CLOSING in text and OPENING not in text


def settled_words(text: str) -> str:
    """The whole words of an unfinished text that nothing further can turn into a call."""
    return UNSETTLED.split(text, maxsplit=1)[0].strip()


def split_calls(text: str, tools: Collection[str], heard: str) -> tuple[list[dict[str, Any]], str]:
    """The calls written as text, and the words around them. An unreadable call has no name.

    Nor has one that is spelled out in what the model `heard`, since it may only be quoting the partner.
    """
    written = list(TAGGED_CALL.finditer(text)) or [
        bare for bare in BARE_JSON.finditer(text) if _written_call(bare[1], "")["function"]["name"] in tools
    ]
    for call in reversed(written):
        text = text[: call.start()] + text[call.end() :]
    return [_written_call(call[1], heard) for call in written], text.strip() if written else text


def tool_call(name: object, arguments: object, call_id: str | None = None) -> dict[str, Any]:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    return {
        "id": call_id or f"call_{uuid.uuid4().hex}",
        "type": "function",
        "function": {"name": storable(str(name or "")), "arguments": storable(text or "{}")},
    }


def json_object_in(text: str) -> dict[str, Any]:
    """Models wrap JSON in a code fence or a sentence, whatever they are told. Raises `ValueError`."""
    try:
        found = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
        # Escapes can spell a NUL or half a character, which could not be stored.
        return read_json(json.dumps(found), "The reply")
    except (ValueError, RecursionError):
        raise ValueError("It holds no complete, readable JSON object") from None


def _written_call(text: str, heard: str) -> dict[str, Any]:
    try:
        call = json_object_in(text)
    except ValueError:
        call = {}
    if f'"{call.get("name")}"' in heard.replace("\\", ""):
        call = {}
    return tool_call(call.get("name"), call.get("arguments") or call.get("parameters"))
