"""Tools for a model that has no tool calls: the prompt lists them, and one JSON reply calls them."""

import json
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from parley.llm.calls import Message, Reply, Request, json_format, object_schema
from parley.llm.reply_text import json_object_in, tool_call

INSTRUCTIONS = """\
Your tools:
{tools}

Reply with one JSON object. First say what the last message is.
A question, or anything that needs no tool: {{"last_message": "question", "say": "..."}}
An order that needs a tool: {{"last_message": "order", \
"calls": [{{"name": "<tool>", "arguments": {{...}}}}], "say": "..."}}
In "say", speak to the person in whole sentences."""


def without_tool_calls(request: Request) -> Request:
    functions = [tool["function"] for tool in request.tools]
    listing = "\n".join(
        f"- {f['name']}({', '.join(f['parameters'].get('properties', {}))}): {f.get('description', '')}"
        for f in functions
    )
    system = [message for message in request.messages if message["role"] == "system"]
    turns = [_as_text(message) for message in request.messages if message["role"] != "system"]
    # It is about to be joined to the notes before it, where a small model overlooks it.
    turns[-1:] = [{**last, "content": f"# The last message\n{last['content']}"} for last in turns[-1:]]
    messages: list[Message] = []
    for message in [
        *system,
        {"role": "system", "content": INSTRUCTIONS.format(tools=listing)},
        *turns,
    ]:
        # Many small models' chat templates insist that the roles take turns.
        if messages and messages[-1]["role"] == message["role"]:
            message = {**message, "content": f"{messages.pop()['content']}\n\n{message['content']}"}
        messages.append(message)
    one_call = [
        object_schema({"name": {"type": "string", "enum": [f["name"]]}, "arguments": f["parameters"]})
        for f in functions
    ]
    calls = {"type": "array", "items": {"anyOf": one_call}, "minItems": 1, "maxItems": 4}
    order = _reply_schema("order", calls=calls)
    schema = order if request.tool_choice == "required" else {"anyOf": [_reply_schema("question"), order]}
    shape = request.response_format or json_format(schema)
    return replace(request, messages=messages, tools=[], tool_choice=None, response_format=shape)


def with_tool_calls(reply: Reply) -> Reply:
    """A reply in plain words stays as it is. Broken JSON becomes a call with no name, and is never shown."""
    if "{" not in reply.content:
        return reply
    try:
        answer = json_object_in(reply.content)
        calls = [tool_call(call.get("name"), call.get("arguments")) for call in answer.get("calls") or []]
    except (ValueError, AttributeError, TypeError):
        return replace(reply, content="", tool_calls=[tool_call(None, None)])
    return replace(reply, content=_words(answer), tool_calls=calls, is_structured=True)


def words_so_far(text: str) -> str:
    """Words that come with calls wait, since they may claim what the calls then fail to do."""
    try:
        answer = from_json(text, allow_partial="trailing-strings")
    except ValueError:
        return ""
    return _words(answer) if isinstance(answer, dict) and not answer.get("calls") else ""


def _reply_schema(kind: str, **parts: Any) -> dict[str, Any]:
    """A small model can tell a question from an order. Asked whether to act, it always does."""
    return object_schema(
        {"last_message": {"type": "string", "enum": [kind]}, **parts, "say": {"type": "string"}}
    )


def _words(answer: dict[str, Any]) -> str:
    return answer["say"] if isinstance(answer.get("say"), str) else ""


def _as_text(message: Message) -> Message:
    if message["role"] == "tool":
        return {"role": "user", "content": f"The tool answered: {message['content']}"}
    if message["role"] == "user":
        return message
    functions = [call["function"] for call in message.get("tool_calls") or []]
    calls = [{"name": f["name"], "arguments": json.loads(f["arguments"])} for f in functions]
    answer = {"last_message": "order", "calls": calls} if calls else {"last_message": "question"}
    answer["say"] = message["content"] or ""
    return {"role": "assistant", "content": json.dumps(answer, ensure_ascii=False)}
