"""Limits on calls, and the fallback."""

import threading
import time
from datetime import timedelta

import pytest
from django.db.models import F

from parley.llm import actions
from parley.llm.actions import LoggedCompletion
from parley.llm.budgets import set_budget
from parley.llm.core import Failure, LLMError, Reply
from parley.llm.models import LanguageModel, LLMCall
from parley.people.models import Ownership
from tests.fake_provider import Answer
from tests.parley.test_llm import HELLO, caller
from tests.races import at_once


def with_fallback(model):
    model.fallback = LanguageModel.objects.create(
        name="Spare", model="gpt-4o", api_base=model.api_base, retries=0, input_price=1, output_price=2
    )
    model.save()
    return model


def only_the_spare(primary, spare=None):
    return lambda body: (spare or Answer("From the spare.")) if body["model"] == "gpt-4o" else primary


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_a_launch_queues_behind_the_limit_on_calls_at_once(provider, language_model, monkeypatch):
    monkeypatch.setattr(actions, "QUEUE_POLL_SECONDS", 0.03)
    LanguageModel.objects.update(max_in_flight=2, name="Renamed since it was frozen")
    room = threading.Semaphore(2)

    def respond(body):
        if not room.acquire(blocking=False):
            return Answer(status=429)
        time.sleep(0.15)
        room.release()
        return Answer("Hello.")

    provider.respond = respond
    assert [type(result) for result in at_once(*[caller(language_model)] * 8)] == [Reply] * 8


def test_a_call_waits_for_the_minute_to_pass(provider, language_model, monkeypatch):
    monkeypatch.setattr(actions, "QUEUE_POLL_SECONDS", 0)
    LanguageModel.objects.update(max_per_minute=1)
    caller(language_model)()
    sent_while_waiting = []

    def let_a_minute_pass(words):
        sent_while_waiting.append(len(provider.requests))
        LLMCall.objects.update(created_at=F("created_at") - timedelta(seconds=31))

    language_model.streams = False
    LoggedCompletion(language_model.freeze(), Ownership(None, ""), "test", listener=let_a_minute_pass)(HELLO)
    assert (sent_while_waiting, len(provider.requests)) == ([1, 1], 2)


def test_a_fallback_is_used_only_where_it_is_flagged_and_within_the_budget(provider, language_model):
    language_model.retries = 2
    provider.respond = only_the_spare(Answer(status=429, headers={"Retry-After": "3600"}))
    spec, ownership, causes = with_fallback(language_model).freeze(), Ownership(None, "study:7"), []
    with pytest.raises(LLMError):
        LoggedCompletion(spec, ownership, "test")(HELLO)

    flagged = LoggedCompletion(spec, ownership, "test", on_fallback=causes.append)
    assert flagged(HELLO).content == "From the spare."
    assert causes[0].startswith('"Spare" stood in for "Fake" (rate_limit)')
    logged = LLMCall.objects.order_by("pk").values_list("model_name", "is_fallback")
    assert list(logged) == [("Fake", False), ("Fake", False), ("Spare", True)]

    set_budget(ownership, max_cost=None, max_tokens=1)
    with pytest.raises(LLMError) as raised:
        flagged(HELLO)
    assert (raised.value.failure, len(provider.requests), len(causes)) == (Failure.BUDGET, 3, 1)


def test_models_that_fall_back_on_each_other_freeze(language_model):
    with_fallback(language_model).fallback.fallback = language_model
    assert language_model.freeze().fallback.fallback is None
