"""What goes to a model, and what comes back."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

Message = dict[str, Any]

# Prose has about four bytes to a token, and JSON or figures about three.
BYTES_PER_TOKEN = 3


@dataclass(frozen=True)
class Endpoint:
    """Where calls go. `model` is a litellm model string, such as "openai/gpt-4o-mini"."""

    model: str
    api_base: str = ""
    api_key_env: str = ""
    timeout: float = 60.0
    retries: int = 2
    api_version: str = ""
    # The model behind an Azure deployment, which tells litellm what it accepts.
    base_model: str = ""
    reasoning_effort: str = ""
    # Added to each request's `max_tokens`, since reasoning counts against it.
    reasoning_tokens: int = 0
    context_tokens: int | None = None
    # Otherwise tools are offered in the prompt, and called in one structured reply.
    calls_tools: bool = True
    streams: bool = False
    # Its text starts with reasoning that only a closing tag marks.
    reasons_in_text: bool = False


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    max_tokens: int = 1000
    temperature: float | None = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    tool_choice: str | None = None
    response_format: dict[str, Any] | None = None
    seed: int | None = None

    @property
    def prompt_bytes(self) -> int:
        return len(json.dumps([self.messages, self.tools], ensure_ascii=False).encode())


@dataclass(frozen=True)
class Reply:
    """`tool_calls` are in OpenAI's shape. `sent` is the body that went to the provider."""

    content: str = ""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    prompt_tokens: int = 0
    completion_tokens: int = 0
    sent: dict[str, Any] = field(default_factory=dict)
    # Parts of `prompt_tokens`.
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning: str = ""
    has_unmarked_reasoning: bool = False
    # The server did not recognise the calls, and left them in the text.
    has_written_calls: bool = False
    # It reached the limit on its length.
    is_cut: bool = False
    # The words were written with the calls, and assume that those succeed.
    is_structured: bool = False
    # Settings that were asked for and that the model does not take, such as "temperature".
    dropped: tuple[str, ...] = ()
    # What this model wants back in a tool loop. Keep it in the assistant's message, under "carried".
    carried: dict[str, Any] = field(default_factory=dict)


Completion = Callable[[Request], Reply]
# Hears all the words so far, several times a second. Whatever it raises ends the call.
Listener = Callable[[str], None]


class Failure(StrEnum):
    TIMEOUT = "timeout"
    RATE_LIMIT = "rate_limit"
    UNAVAILABLE = "unavailable"
    REFUSED = "refused"
    KEY = "key"
    BUDGET = "budget"
    CUT_OFF = "cut_off"
    TOO_LONG = "too_long"
    NO_TOOLS = "no_tools"


class LLMError(Exception):
    """A call gave no reply. The text is for researchers; it may quote the provider."""

    def __init__(self, failure: Failure, detail: str, sent: dict[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.failure = failure
        self.sent = sent or {}
        # The seconds that the provider asked us to wait.
        self.retry_after = 0.0
        # What arrived, if the model had begun to answer.
        self.partial: Reply | None = None

    @property
    def is_transient(self) -> bool:
        return self.failure in (Failure.TIMEOUT, Failure.RATE_LIMIT, Failure.UNAVAILABLE)


def json_format(schema: dict[str, Any]) -> dict[str, Any]:
    """A `response_format` that constrains the reply to this JSON schema, on servers that can."""
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}


def object_schema(properties: dict[str, Any], required: list[str] | None = None) -> dict[str, Any]:
    """Every property is required, unless `required` lists fewer."""
    names = list(properties) if required is None else required
    return {"type": "object", "properties": properties, "required": names, "additionalProperties": False}
