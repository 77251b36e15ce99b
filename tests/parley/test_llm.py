import threading
from decimal import Decimal
from functools import partial

import pytest

from parley.llm.actions import LoggedCompletion
from parley.llm.budgets import largest_usage, set_budget
from parley.llm.core import LLMError, Reply, Request, call_once, complete
from parley.llm.models import Budget, LLMCall
from parley.people.models import Ownership
from tests.fake_provider import Answer
from tests.races import at_once

HELLO = Request([{"role": "user", "content": "Hello"}], max_tokens=100)


def caller(model, scope="study:7/participant:1"):
    return partial(LoggedCompletion(model.freeze(), Ownership(None, scope), "test"), HELLO)


@pytest.mark.parametrize(("status", "attempts"), [(429, 2), (500, 2), (400, 1), (401, 1)])
def test_only_a_passing_failure_is_retried(provider, status, attempts):
    provider.script(Answer(status=status))
    with pytest.raises(LLMError):
        complete(provider.endpoint(retries=1), HELLO)
    assert len(provider.requests) == attempts


def test_a_keyless_endpoint_does_not_get_the_openai_key(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-only")
    complete(provider.endpoint(), HELLO)
    assert provider.headers[0]["authorization"] == "Bearer no-key"


def test_a_key_that_a_provider_echoes_stays_out_of_the_log(provider, language_model, monkeypatch):
    monkeypatch.setenv("LAB_KEY", "lab-secret")
    language_model.api_key_env = "LAB_KEY"
    provider.script(Answer("Wrong key: lab-secret", status=401))
    with pytest.raises(LLMError):
        caller(language_model)()
    assert provider.headers[0]["authorization"] == "Bearer lab-secret"
    assert "lab-secret" not in str(LLMCall.objects.values().get())


def test_a_call_is_logged_and_charged_to_each_enclosing_budget(provider, language_model):
    for scope in ("study:7", "study:70", "study:7/participant:1"):
        set_budget(Ownership(None, scope), max_cost=1, max_tokens=None)
    caller(language_model)()
    call = LLMCall.objects.get()
    assert (call.prompt_tokens, call.completion_tokens, call.cost) == (100, 20, Decimal("0.00014"))
    assert call.sent["messages"] == HELLO.messages
    charged = Budget.objects.exclude(used_tokens=0).order_by("scope")
    assert list(charged.values_list("scope", "used_tokens", "used_cost")) == [
        ("study:7", 120, call.cost),
        ("study:7/participant:1", 120, call.cost),
    ]


def test_a_model_with_no_price_needs_a_token_cap(provider, language_model):
    language_model.model, language_model.input_price, language_model.output_price = "home-made", None, None
    set_budget(Ownership(None, "study:7"), max_cost=1, max_tokens=None)
    with pytest.raises(LLMError, match="no known price"):
        caller(language_model)()
    set_budget(Ownership(None, "study:7"), max_cost=1, max_tokens=5000)
    assert caller(language_model)().content == "Hello."


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_concurrent_calls_cannot_overspend(provider, language_model):
    most = largest_usage(language_model.freeze(), HELLO)
    provider.script(Answer("Hello.", delay=0.2, tokens=most[:2]))
    budget = set_budget(Ownership(None, "study:7"), max_cost=None, max_tokens=3 * most.tokens + 1)
    results = at_once(*[caller(language_model, f"study:7/participant:{number}") for number in range(10)])
    budget.refresh_from_db()
    assert [type(result) for result in results].count(Reply) == len(provider.requests) == 3
    assert budget.used_tokens == 3 * most.tokens


@pytest.mark.parametrize("streams", [False, True])
def test_a_provider_that_only_sends_blank_lines_times_out(provider, streams):
    provider.script(Answer("Too late.", blanks_until=(over := threading.Event())))
    with pytest.raises(LLMError) as raised:
        call_once(provider.endpoint(timeout=0.5, streams=streams), HELLO, lambda words: None)
    over.set()
    assert raised.value.failure == "timeout"
