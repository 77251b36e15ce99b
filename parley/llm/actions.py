"""Calling a named model, within its budgets and on the record."""

import time
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from parley.jobs.actions import enqueue
from parley.jobs.work import Claim
from parley.llm import budgets, core
from parley.llm.core import Endpoint, Failure, LLMError, Reply, Request
from parley.llm.models import LanguageModel, LLMCall
from parley.llm.spec import ModelSpec
from parley.people.models import Ownership

TEST_SCOPE = "model-tests"
TEST_TOKEN_CAP = 1_000_000


@dataclass(frozen=True)
class LoggedCompletion:
    """A `Completion` for jobs. Call it outside any transaction, from any thread.

    With a claim, an attempt that was superseded or erased makes no further call.
    """

    model: ModelSpec
    ownership: Ownership
    purpose: str
    claim: Claim | None = None

    def __call__(self, request: Request) -> Reply:
        return core.complete(self.model.endpoint, request, self._attempt)

    def _attempt(self, endpoint: Endpoint, request: Request) -> Reply:
        core.load_litellm()
        reserved = budgets.largest_usage(self.model, request)
        call, budget_ids = self._reserve(request, reserved)
        # Dozens of threads wait on providers at once, and must not each hold a connection.
        _release_connection()
        started = time.monotonic()
        used = reserved
        record: dict[str, Any] = {"status": LLMCall.Status.FAILED}
        try:
            reply = core.call_once(endpoint, request)
        except LLMError as error:
            record.update(error=f"{error.failure}: {error}", sent=error.sent or call.sent)
            # A provider may well bill for a call that we stopped waiting for.
            if error.failure != Failure.TIMEOUT:
                used = budgets.usage_of(self.model, 0, 0)
            raise
        else:
            record.update(
                status=LLMCall.Status.ANSWERED,
                sent=reply.sent or call.sent,
                reply={"content": reply.content, "tool_calls": reply.tool_calls},
            )
            if reply.prompt_tokens:
                used = budgets.usage_of(self.model, reply.prompt_tokens, reply.completion_tokens)
            return reply
        finally:
            latency_ms = round((time.monotonic() - started) * 1000)
            with transaction.atomic():
                budgets.settle(budget_ids, reserved, used)
                LLMCall.objects.filter(pk=call.pk).update(**record, **used._asdict(), latency_ms=latency_ms)
            _release_connection()

    def _reserve(self, request: Request, usage: budgets.Usage) -> tuple[LLMCall, list[int]]:
        call = LLMCall(
            **vars(self.ownership),
            purpose=self.purpose,
            model_name=self.model.name,
            litellm_model=self.model.endpoint.model,
            sent=vars(request),
        )
        with self.claim.writing() if self.claim else transaction.atomic():
            result = budgets.reserve(self.model, self.ownership.scope, usage)
            if isinstance(result, LLMError):
                call.status, call.error = LLMCall.Status.OVER_BUDGET, str(result)
            else:
                call.status = LLMCall.Status.RESERVED
                call.prompt_tokens, call.completion_tokens, call.cost = usage
            call.save()
        if isinstance(result, LLMError):
            _release_connection()
            raise result
        return call, result


def _release_connection() -> None:
    if not connection.in_atomic_block:
        connection.close()


@transaction.atomic
def request_test(model: LanguageModel, owner_id: int | None) -> None:
    """Have a worker try the model. `last_test` then says whether it answers and calls tools."""
    budgets.Budget.objects.get_or_create(scope=TEST_SCOPE, defaults={"max_tokens": TEST_TOKEN_CAP})
    LanguageModel.objects.filter(pk=model.pk).update(last_test="Testing…")
    key = f"model-test:{model.pk}:{time.time_ns()}"
    enqueue("parley.llm.jobs.ModelTest", key, Ownership(owner_id, TEST_SCOPE), {"model": model.pk})
