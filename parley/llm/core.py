"""The one door to litellm. Needs no Django set-up; `parley.llm.actions` adds budgets and the call log."""

import functools
import json
import os
import random
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from types import ModuleType
from typing import Any

from parley.text import storable

Message = dict[str, Any]

# With no key at all, litellm would send OPENAI_API_KEY to whatever `api_base` names.
PLACEHOLDER_KEY = "no-key"
FIRST_RETRY_SECONDS = 0.5
MAX_ERROR_LENGTH = 500

_import_lock = threading.Lock()


@dataclass(frozen=True)
class Endpoint:
    """Where calls go. `model` is a litellm model string, such as "openai/gpt-4o-mini"."""

    model: str
    api_base: str = ""
    api_key_env: str = ""
    timeout: float = 60.0
    retries: int = 2


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    max_tokens: int = 1000
    temperature: float | None = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    tool_choice: str | None = None
    response_format: dict[str, Any] | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Reply:
    """`tool_calls` are in OpenAI's shape. `sent` is the body that went to the provider."""

    content: str = ""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    prompt_tokens: int = 0
    completion_tokens: int = 0
    sent: dict[str, Any] = field(default_factory=dict)


Completion = Callable[[Request], Reply]


class Failure(StrEnum):
    TIMEOUT = "timeout"
    RATE_LIMIT = "rate_limit"
    UNAVAILABLE = "unavailable"
    REFUSED = "refused"
    KEY = "key"
    BUDGET = "budget"


class LLMError(Exception):
    """A call gave no reply. The text is for researchers; it may quote the provider."""

    def __init__(self, failure: Failure, detail: str, sent: dict[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.failure = failure
        self.sent = sent or {}

    @property
    def is_transient(self) -> bool:
        return self.failure in (Failure.TIMEOUT, Failure.RATE_LIMIT, Failure.UNAVAILABLE)


def load_litellm() -> ModuleType:
    """Import litellm, which takes seconds, set up so that it contacts nothing but the provider."""
    with _import_lock:
        return _configured_litellm()


@functools.cache
def _configured_litellm() -> ModuleType:
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    # In any other mode litellm loads a `.env` of its own finding.
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    import litellm

    # litellm warns about tool arguments that arrive as an object, and then reads them correctly.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings")
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    return litellm


def complete(
    endpoint: Endpoint, request: Request, attempt: Callable[[Endpoint, Request], Reply] | None = None
) -> Reply:
    """Call the model, and again up to `endpoint.retries` times after a transient failure."""
    attempt = attempt or call_once
    for retry in range(endpoint.retries):
        try:
            return attempt(endpoint, request)
        except LLMError as error:
            if not error.is_transient:
                raise
        # The global generator belongs to seeded negotiators.
        time.sleep(FIRST_RETRY_SECONDS * 2**retry * random.SystemRandom().uniform(1, 1.5))
    return attempt(endpoint, request)


def completion_for(endpoint: Endpoint | str) -> Completion:
    """A completion function for an endpoint or a bare litellm model string."""
    return functools.partial(complete, Endpoint(endpoint) if isinstance(endpoint, str) else endpoint)


def call_once(endpoint: Endpoint, request: Request) -> Reply:
    litellm = load_litellm()
    key = _api_key(endpoint)
    sent: dict[str, Any] = {}

    def note_body(details: dict[str, Any]) -> None:
        body = details.get("additional_args", {}).get("complete_input_dict")
        if isinstance(body, dict) and not sent:
            sent.update(json.loads(json.dumps(body, default=str)))

    options = {name: value for name, value in vars(request).items() if value not in (None, [])}
    try:
        response = litellm.completion(
            model=litellm_name(endpoint.model),
            api_base=endpoint.api_base or None,
            api_key=key,
            timeout=endpoint.timeout,
            max_retries=0,
            drop_params=True,
            logger_fn=note_body,
            # litellm edits the messages that it is given.
            **json.loads(json.dumps(options)),
        )
        message = response.choices[0].message
    except Exception as error:
        detail = str(error).partition("\nTraceback")[0]
        detail = detail.replace(key, "[key]") if key else detail
        raise LLMError(_failure_of(error), storable(detail[:MAX_ERROR_LENGTH]), sent) from None
    return Reply(
        content=storable(message.content or ""),
        tool_calls=[_plain_tool_call(call) for call in message.tool_calls or []],
        prompt_tokens=response.usage.prompt_tokens or 0,
        completion_tokens=response.usage.completion_tokens or 0,
        sent=sent,
    )


def litellm_name(model: str) -> str:
    # litellm's `ollama/` route has no tool calls.
    return "ollama_chat/" + model.removeprefix("ollama/") if model.startswith("ollama/") else model


def _api_key(endpoint: Endpoint) -> str | None:
    if not endpoint.api_key_env:
        return PLACEHOLDER_KEY if endpoint.api_base else None
    if key := os.environ.get(endpoint.api_key_env):
        return key
    raise LLMError(
        Failure.KEY,
        f"{endpoint.model}: the environment variable {endpoint.api_key_env} is empty. "
        "Put the key there or in .env, and restart.",
    )


def _failure_of(error: Exception) -> Failure:
    status = getattr(error, "status_code", 500)
    if status == 408 or "timed out" in str(error).lower():
        return Failure.TIMEOUT
    if status == 429:
        return Failure.RATE_LIMIT
    if status in (401, 403):
        return Failure.KEY
    return Failure.REFUSED if status < 500 else Failure.UNAVAILABLE


def _plain_tool_call(call: Any) -> dict[str, Any]:
    return {
        "id": call.id or f"call_{uuid.uuid4().hex}",
        "type": "function",
        "function": {
            "name": storable(call.function.name or ""),
            "arguments": storable(call.function.arguments or "{}"),
        },
    }
