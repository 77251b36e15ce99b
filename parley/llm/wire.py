"""One call through litellm: what each provider must be sent, and reading its reply, whole or as a stream."""

import functools
import json
import os
import threading
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import takewhile
from types import ModuleType
from typing import Any

from parley.llm import structured
from parley.llm.calls import BYTES_PER_TOKEN, Endpoint, Failure, Listener, LLMError, Message, Reply, Request
from parley.llm.failures import read_error
from parley.llm.reply_text import (
    has_unmarked_reasoning,
    settled_words,
    split_calls,
    split_reasoning,
    tool_call,
)
from parley.text import storable

# With no key at all, litellm would send OPENAI_API_KEY to whatever `api_base` names.
PLACEHOLDER_KEY = "no-key"
OLLAMA_CONTEXT_TOKENS = 8192
LISTEN_SECONDS = 0.2
# litellm's own work on a call, which is not the provider's delay.
OVERHEAD_SECONDS = 1
# Each setting, with the names under which providers take it.
DROPPABLE = {
    "temperature": {"temperature"},
    "seed": {"seed", "random_seed"},
    "reasoning_effort": {"reasoning_effort", "reasoning", "think", "thinking", "thinkingConfig"},
}
CARRIED = ("thinking_blocks", "reasoning_content", "provider_specific_fields")

_import_lock = threading.Lock()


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
    # Parley keeps its own log. litellm's would start an event loop for each word of a stream.
    litellm.disable_streaming_logging = True
    litellm.disable_hf_tokenizer_download = True
    return litellm


def litellm_name(model: str) -> str:
    # litellm's `ollama/` route has no tool calls.
    return "ollama_chat/" + model.removeprefix("ollama/") if model.startswith("ollama/") else model


def as_sent(endpoint: Endpoint, request: Request) -> Request:
    """The request in the form that this endpoint takes."""
    if request.tools and not endpoint.calls_tools:
        request = structured.without_tool_calls(request)
    messages = [_with_carried(message, endpoint) for message in request.messages]
    return replace(request, messages=messages, max_tokens=request.max_tokens + endpoint.reasoning_tokens)


def require_fit(endpoint: Endpoint, request: Request) -> None:
    """Some servers cut the start off a long prompt without a word, and the brief goes with it."""
    context, sent = endpoint.context_tokens, as_sent(endpoint, request)
    needed = sent.prompt_bytes // BYTES_PER_TOKEN
    if context and needed + min(sent.max_tokens, context // 4) > context:
        raise LLMError(
            Failure.TOO_LONG,
            f"A prompt of about {needed:,} tokens leaves no room to answer in a context of {context:,}.",
        )


def call_once(endpoint: Endpoint, request: Request, listener: Listener | None = None) -> Reply:
    call = _Call(endpoint, request)
    reply = call.answer(listener if endpoint.streams else None)
    if reply.is_cut and not (reply.content.strip() or reply.tool_calls):
        error = LLMError(
            Failure.CUT_OFF,
            "The reply reached its limit before any answer. "
            'Give the model more "room for reasoning", or a lower reasoning effort.',
            reply.sent,
        )
        error.partial = reply
        raise error
    return reply


class _Call:
    def __init__(self, endpoint: Endpoint, request: Request) -> None:
        self.litellm = load_litellm()
        self.endpoint, self.request = endpoint, request
        self.key = _api_key(endpoint)
        self.is_structured = bool(request.tools) and not endpoint.calls_tools
        self.sent: dict[str, Any] = {}
        self.text = ""
        self.has_begun = self.is_abandoned = False

    def answer(self, listener: Listener | None) -> Reply:
        """Another thread reads, so that a call can end while its provider is silent or sends blanks."""
        deadline, read = time.monotonic() + self.endpoint.timeout + OVERHEAD_SECONDS, Future[Reply]()
        threading.Thread(target=self._read, args=(read, bool(listener)), daemon=True).start()
        try:
            while not wait([read], LISTEN_SECONDS).done:
                if listener:
                    listener(self._words_so_far())
                if time.monotonic() > deadline:
                    with self._reading_errors():
                        raise TimeoutError("The reply timed out before it was finished.")
            return read.result()
        finally:
            self.is_abandoned = True

    def _read(self, read: Future[Reply], streams: bool) -> None:
        try:
            with self._reading_errors():
                read.set_result(self._reply(self._streamed() if streams else self._send()))
        except LLMError as error:
            read.set_exception(error)

    def _streamed(self) -> Any:
        chunks = []
        with closing(self._send(stream=True, stream_options={"include_usage": True})) as stream:
            for chunk in takewhile(lambda _: not self.is_abandoned, stream):
                chunks.append(_with_call_ids(chunk))
                self.has_begun = True
                self.text += "".join(choice.delta.content or "" for choice in chunk.choices)
            # litellm reports "stop" for a stream that merely ended.
            if not (stream.received_finish_reason or stream.received_any_finish_reason):
                raise ConnectionError("The stream ended before the reply was finished.")
        return self.litellm.stream_chunk_builder(chunks, self.request.messages)

    @contextmanager
    def _reading_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            read = read_error(error, self.key, self.sent)
            read.partial = Reply(storable(self.text)) if self.has_begun else None
            raise read from None

    def _send(self, **streaming: Any) -> Any:
        endpoint = self.endpoint
        options = vars(as_sent(endpoint, self.request)) | {
            "api_base": endpoint.api_base,
            "api_version": endpoint.api_version,
            "base_model": endpoint.base_model,
            "reasoning_effort": endpoint.reasoning_effort,
            **_provider_options(endpoint),
        }
        given = {name: value for name, value in options.items() if value not in (None, [], "")}
        return self.litellm.completion(
            model=litellm_name(endpoint.model),
            api_key=self.key,
            timeout=endpoint.timeout,
            max_retries=0,
            drop_params=True,
            logger_fn=self._note_body,
            **streaming,
            # litellm edits the messages that it is given.
            **json.loads(json.dumps(given)),
        )

    def _note_body(self, details: dict[str, Any]) -> None:
        body = details.get("additional_args", {}).get("complete_input_dict")
        if isinstance(body, dict) and not self.sent:
            self.sent.update(json.loads(json.dumps(body, default=str)))

    def _words_so_far(self) -> str:
        text = split_reasoning(self.text, starts_reasoning=self.endpoint.reasons_in_text)[1]
        return storable(settled_words(structured.words_so_far(text) if self.is_structured else text))

    def _reply(self, response: Any) -> Reply:
        choice, usage = response.choices[0], response.usage
        message, is_cut = choice.message.model_dump(), choice.finish_reason == "length"
        text = storable(message["content"] or "")
        reasoning, words = split_reasoning(text, starts_reasoning=is_cut and self.endpoint.reasons_in_text)
        calls = [
            tool_call(call["function"]["name"], call["function"]["arguments"], call["id"])
            for call in message["tool_calls"] or []
        ]
        carried = {name: message[name] for name in CARRIED if calls and _holds_anything(message.get(name))}
        written: list[dict[str, Any]] = []
        if self.request.tools and not self.is_structured:
            heard = " ".join(str(m["content"]) for m in self.request.messages if m["role"] == "user")
            written, words = split_calls(
                words, [tool["function"]["name"] for tool in self.request.tools], heard
            )
        reply = Reply(
            content=words,
            tool_calls=calls or written,
            has_written_calls=bool(written) and not calls,
            prompt_tokens=usage.prompt_tokens or 0,
            completion_tokens=usage.completion_tokens or 0,
            sent=self.sent,
            cache_read_tokens=getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0,
            cache_write_tokens=getattr(usage, "cache_creation_input_tokens", 0) or 0,
            reasoning=storable(message.get("reasoning_content") or "") + reasoning,
            has_unmarked_reasoning=has_unmarked_reasoning(text),
            is_cut=is_cut,
            dropped=self._dropped(),
            carried={"model": self.endpoint.model, "fields": carried} if carried else {},
        )
        return structured.with_tool_calls(reply) if self.is_structured else reply

    def _dropped(self) -> tuple[str, ...]:
        asked = vars(self.request) | {"reasoning_effort": self.endpoint.reasoning_effort or None}
        names = {name for part in (self.sent, *self.sent.values()) if isinstance(part, dict) for name in part}
        return tuple(
            setting
            for setting, spellings in DROPPABLE.items()
            if self.sent and asked[setting] is not None and not names & spellings
        )


def _provider_options(endpoint: Endpoint) -> dict[str, Any]:
    match litellm_name(endpoint.model).partition("/")[0]:
        case "ollama_chat":
            # Told not to truncate, Ollama refuses a prompt that it would otherwise cut without a word.
            context = endpoint.context_tokens or OLLAMA_CONTEXT_TOKENS
            return {"num_ctx": context, "extra_body": {"truncate": False}}
        case "anthropic":
            # Anthropic caches only what is marked, and takes no temperature while it thinks.
            thinks = endpoint.reasoning_effort not in ("", "none")
            cached = {"cache_control_injection_points": [{"location": "message", "role": "system"}]}
            return cached | ({"temperature": None} if thinks else {})
    return {}


def _with_carried(message: Message, endpoint: Endpoint) -> Message:
    """Another model, such as a fallback, would refuse a signature that is not its own."""
    carried = message.get("carried") or {}
    fields = carried["fields"] if carried.get("model") == endpoint.model else {}
    return {name: value for name, value in message.items() if name != "carried"} | fields


def _with_call_ids(chunk: Any) -> Any:
    """litellm drops a streamed call that has no id, and some servers give none."""
    for choice in chunk.choices:
        for call in choice.delta.tool_calls or []:
            if call.function.name and not call.id:
                call.id = f"call_{uuid.uuid4().hex}"
    return chunk


def _holds_anything(value: Any) -> bool:
    return any(value.values()) if isinstance(value, dict) else bool(value)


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
