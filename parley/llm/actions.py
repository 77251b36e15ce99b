"""Calling a named model, within its budgets and limits, and on the record."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.utils.translation import get_language_info

from parley.jobs.work import Claim
from parley.languages import language_of
from parley.llm import budgets, core, limits
from parley.llm.core import Endpoint, Failure, Listener, LLMError, Reply, Request
from parley.llm.models import LLMCall
from parley.llm.spec import ModelSpec
from parley.people.models import Ownership

__all__ = ["FALLBACK_FLAG", "LoggedCompletion"]

FALLBACK_FLAG = "model_fallback"
SHORTENED_FLAG = "history_shortened"
# With a fallback at hand, nobody is kept waiting for a limit to lift.
WAIT_BEFORE_FALLBACK_SECONDS = 5
# The caller can mend these itself, or a fallback would get round a cap.
NO_FALLBACK_AFTER = (Failure.BUDGET, Failure.TOO_LONG)
LONGEST_QUEUE_SECONDS = 600
QUEUE_POLL_SECONDS = 0.5
LANGUAGE_RULE = (
    "The people read {name} ({name_local}). Write everything that they will read in that language. "
    "Keep JSON keys, actions, tool names and the names of issues and options exactly as given."
)

_lines: dict[tuple[str, str], threading.Lock] = {}


@dataclass(frozen=True)
class LoggedCompletion:
    """A `Completion` for jobs. Call it outside any transaction, from any thread.

    With a claim, an attempt that was superseded or erased makes no further call. The model's
    fallback is used only if there is an `on_fallback` to flag it, which is told the cause first.
    """

    model: ModelSpec
    ownership: Ownership
    purpose: str
    claim: Claim | None = None
    on_fallback: Callable[[str], None] | None = None
    listener: Listener | None = None

    def __call__(self, request: Request) -> Reply:
        model, fallback = self.model, self.model.fallback
        request, attempt = (
            _in_language(request, language_of(self.ownership.scope)),
            partial(self._attempt, model),
        )
        if fallback is None or self.on_fallback is None:
            return core.complete(model.endpoint, request, attempt)
        try:
            return core.complete(model.endpoint, request, attempt, WAIT_BEFORE_FALLBACK_SECONDS)
        except LLMError as error:
            # A refusal to be made to call a tool is the caller's to mend too.
            if error.failure in NO_FALLBACK_AFTER or (
                error.failure == Failure.REFUSED and request.tool_choice
            ):
                raise
            self.on_fallback(f'"{fallback.name}" stood in for "{model.name}" ({error.failure}): {error}')
        return core.complete(fallback.endpoint, request, partial(self._attempt, fallback))

    def _attempt(self, model: ModelSpec, endpoint: Endpoint, request: Request) -> Reply:
        _release_connection()
        core.load_litellm()
        if self.listener:
            reasons_in_text = limits.rows_of(model).filter(reasons_in_text=True).exists()
            endpoint = replace(endpoint, reasons_in_text=reasons_in_text)
        reserved = budgets.largest_usage(model, request)
        call, budget_ids = self._wait_and_reserve(model, request, reserved)
        started, used = time.monotonic(), reserved
        record: dict[str, Any] = {"status": LLMCall.Status.STOPPED}

        def elapsed_ms() -> int:
            return round((time.monotonic() - started) * 1000)

        def hear(words: str) -> None:
            if words:
                record["reply"] = {"content": words}
                record.setdefault("first_word_ms", elapsed_ms())
            self._tell(words)

        try:
            reply = core.call_once(endpoint, request, hear if self.listener else None)
        except LLMError as error:
            record.update(_record_of(error.partial) if error.partial else {})
            record.update(
                status=LLMCall.Status.FAILED, error=f"{error.failure}: {error}", sent=error.sent or call.sent
            )
            # A provider may well bill for a call that broke off, or that we stopped waiting for.
            if error.partial:
                used = _usage_of(model, error.partial) or reserved
            elif error.failure != Failure.TIMEOUT:
                used = budgets.usage_of(model, 0, 0)
            raise
        else:
            record.update(_record_of(reply), status=LLMCall.Status.ANSWERED, sent=reply.sent or call.sent)
            used = _usage_of(model, reply) or reserved
            if reply.content:
                record.setdefault("first_word_ms", elapsed_ms())
            if reply.has_unmarked_reasoning:
                limits.rows_of(model).update(reasons_in_text=True)
            return reply
        finally:
            latency_ms = elapsed_ms()
            with transaction.atomic():
                budgets.settle(budget_ids, reserved, used)
                LLMCall.objects.filter(pk=call.pk).update(**record, **used._asdict(), latency_ms=latency_ms)
            _release_connection()

    def _tell(self, words: str) -> None:
        """Dozens of threads wait on providers at once, and must not each hold a connection."""
        if self.listener:
            self.listener(words)
        _release_connection()

    def _wait_and_reserve(
        self, model: ModelSpec, request: Request, usage: budgets.Usage
    ) -> tuple[LLMCall, list[int]]:
        call = LLMCall(
            **vars(self.ownership),
            purpose=self.purpose,
            model_name=model.name,
            litellm_model=model.endpoint.model,
            api_base=model.api_base,
            is_fallback=model is not self.model,
            sent=vars(request),
        )
        deadline = time.monotonic() + LONGEST_QUEUE_SECONDS
        if (result := self._reserve(model, call, usage)) is None:
            # Of the calls that wait for one model in this process, only one keeps asking the database.
            line = _lines.setdefault((model.endpoint.model, model.api_base), threading.Lock())
            while result is None and time.monotonic() < deadline:
                self._tell("")
                if line.acquire(timeout=1):
                    try:
                        result = self._reserve(model, call, usage)
                        _release_connection()
                        time.sleep(0 if result is not None else QUEUE_POLL_SECONDS)
                    finally:
                        line.release()
        _release_connection()
        if result is None:
            full = LLMError(Failure.RATE_LIMIT, f'"{model.name}" stayed at its limit on calls for too long.')
            full.retry_after = LONGEST_QUEUE_SECONDS
            raise full
        if isinstance(result, LLMError):
            raise result
        return call, result

    def _reserve(self, model: ModelSpec, call: LLMCall, usage: budgets.Usage) -> list[int] | LLMError | None:
        """None if the call must wait its turn."""
        with self._writing():
            if not limits.has_room(model):
                return None
            result = budgets.reserve(model, self.ownership.scope, usage)
            if isinstance(result, LLMError):
                call.status, call.error = LLMCall.Status.OVER_BUDGET, str(result)
            else:
                call.status = LLMCall.Status.RESERVED
                call.prompt_tokens, call.completion_tokens, call.cost = usage
            call.save()
        return result

    def _writing(self) -> AbstractContextManager[None]:
        return self.claim.writing() if self.claim else transaction.atomic()


def _record_of(reply: Reply) -> dict[str, Any]:
    notable = {name: getattr(reply, name) for name in ("reasoning", "is_cut") if getattr(reply, name)}
    return {
        "reply": {"content": reply.content, "tool_calls": reply.tool_calls, **notable},
        "dropped": ", ".join(reply.dropped),
    }


def _usage_of(model: ModelSpec, reply: Reply) -> budgets.Usage | None:
    if not reply.prompt_tokens:
        return None
    cached = (reply.cache_read_tokens, reply.cache_write_tokens)
    return budgets.usage_of(model, reply.prompt_tokens, reply.completion_tokens, *cached)


def _release_connection() -> None:
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()


def _in_language(request: Request, language: str) -> Request:
    if not language:
        return request
    rule, messages = LANGUAGE_RULE.format(**get_language_info(language)), request.messages
    if messages and messages[0]["role"] == "system":
        rule, messages = f"{messages[0]['content']}\n\n{rule}", messages[1:]
    return replace(request, messages=[{"role": "system", "content": rule}, *messages])
