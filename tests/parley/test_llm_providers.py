"""What providers document and local servers do, through litellm.

These also fail when one of litellm's undocumented parts moves: its price file, the body that it hands to
`logger_fn`, `litellm_response_headers` and the finish reason that a stream received.
"""

import json
import threading
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import pytest

from parley.llm import core
from parley.llm.core import (
    Endpoint,
    Failure,
    LLMError,
    Request,
    call_once,
    complete,
    json_format,
    object_schema,
)
from parley.llm.models import LanguageModel, LLMCall
from parley.llm.probing import PROBE
from parley.llm.spec import ModelSpec
from tests.fake_provider import MODELS, Answer, Call
from tests.parley.test_llm import HELLO, caller

every_provider = pytest.mark.parametrize("name", MODELS)


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(core, "time", SimpleNamespace(sleep=asked.append))
    return asked


def failure_of(endpoint, request=HELLO):
    with pytest.raises(LLMError) as raised:
        complete(endpoint, request)
    return raised.value


@every_provider
def test_a_reply_that_reasoning_used_up_is_a_failure_and_a_cut_one_says_so(provider, name):
    provider.script(Answer(reasoning="Hmm", is_cut=True), Answer("Half an", is_cut=True))
    assert failure_of(provider.endpoint(name)).failure == Failure.CUT_OFF
    assert complete(provider.endpoint(name), HELLO).is_cut


def test_reasoning_has_an_effort_and_room_of_its_own(provider):
    complete(
        Endpoint("openai/o3-mini", provider.api_base(), reasoning_effort="low", reasoning_tokens=4000), HELLO
    )
    assert (provider.requests[0]["reasoning_effort"], provider.requests[0]["max_completion_tokens"]) == (
        "low",
        4100,
    )


@pytest.mark.parametrize(
    "answer",
    [
        Answer("They can go to 40.</think>\n\nHold firm."),
        Answer("<think>They can go to 40.</think>Hold firm."),
        Answer("Hold firm.", reasoning="They can go to 40."),
    ],
    ids=["no opening tag", "both tags", "a field"],
)
def test_reasoning_is_logged_and_is_no_part_of_the_words(provider, language_model, answer):
    provider.script(answer)
    assert caller(language_model)().content == "Hold firm."
    assert LLMCall.objects.get().reply["reasoning"] == "They can go to 40."


@every_provider
def test_retry_after_is_honoured(provider, waits, name):
    provider.script(Answer(status=429, headers={"Retry-After": "60"}), Answer("Here."))
    assert complete(provider.endpoint(name), HELLO).content == "Here."
    assert [60 <= wait < 61 for wait in waits] == [True]


def test_nobody_waits_for_a_limit_by_the_day(provider, waits):
    provider.script(Answer(status=429, headers={"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}))
    assert (failure_of(provider.endpoint()).failure, waits) == (Failure.RATE_LIMIT, [])


NO_QUOTA = {
    "message": "You exceeded your current quota, please check your plan and billing details.",
    "type": "insufficient_quota",
    "code": "insufficient_quota",
}


@pytest.mark.parametrize(
    ("name", "status", "error", "failure"),
    [
        ("openai", 429, NO_QUOTA, Failure.KEY),
        ("openai", 402, {"message": "Insufficient Balance"}, Failure.KEY),
        ("openai", 404, {"message": "The model does not exist", "code": "model_not_found"}, Failure.REFUSED),
        ("anthropic", 402, {"type": "billing_error", "message": "Check your payment details"}, Failure.KEY),
        ("anthropic", 404, {"type": "not_found_error", "message": "model: claude"}, Failure.REFUSED),
        ("ollama", 404, "model 'llama3.1' not found", Failure.REFUSED),
        ("ollama", 400, "registry.ollama.ai/library/gemma:latest does not support tools", Failure.NO_TOOLS),
        ("ollama", 400, "the input length exceeds the context length", Failure.TOO_LONG),
    ],
)
def test_a_final_error_is_named_and_not_retried(provider, waits, name, status, error, failure):
    provider.script(Answer(status=status, raw=json.dumps({"error": error})))
    assert (failure_of(provider.endpoint(name), PROBE).failure, len(provider.requests)) == (failure, 1)


def test_ollama_is_told_the_context_and_not_to_cut_the_prompt(provider):
    complete(provider.endpoint("ollama"), HELLO)
    complete(provider.endpoint("ollama", context_tokens=2048), HELLO)
    assert [(body["options"]["num_ctx"], body["truncate"]) for body in provider.requests] == [
        (8192, False),
        (2048, False),
    ]


def test_azure_gets_its_api_version_and_the_base_models_price(provider, db):
    model = LanguageModel(
        name="Lab",
        provider="azure",
        model="our-deployment",
        api_base=provider.api_base("azure"),
        api_version="2024-10-21",
        base_model="gpt-4o",
    )
    caller(model)()
    assert provider.paths == ["/openai/deployments/our-deployment/chat/completions?api-version=2024-10-21"]
    assert LLMCall.objects.get().cost == Decimal("0.00045")


@pytest.mark.parametrize(
    ("name", "cached", "cost"),
    [("openai", (800, 0), "0.00009"), ("anthropic", (600, 200), "0.00153")],
)
def test_the_cache_has_its_own_prices(provider, db, name, cached, cost):
    provider.script(Answer("Hi.", tokens=(1000, 0), cached=cached))
    caller(LanguageModel(name=name, provider=name, model=MODELS[name], api_base=provider.api_base(name)))()
    assert LLMCall.objects.get().cost == Decimal(cost)


def test_anthropic_is_asked_to_cache_the_system_prompt(provider):
    complete(
        provider.endpoint("anthropic"), Request([{"role": "system", "content": "Brief."}, *HELLO.messages])
    )
    assert provider.requests[0]["system"][0]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("name", "model", "dropped"),
    [
        ("openai", "o3-mini", "temperature"),
        ("anthropic", MODELS["anthropic"], "seed"),
        ("ollama", "llama3.1", ""),
    ],
)
def test_a_setting_that_did_not_apply_is_on_the_record(provider, db, name, model, dropped):
    row = LanguageModel(name=name, provider=name, model=model, api_base=provider.api_base(name))
    row.input_price = row.output_price = 0
    caller(row).func(replace(HELLO, temperature=0.3, seed=1))
    assert LLMCall.objects.get().dropped == dropped


CALL = '{"name": "report_ready", "arguments": {"ready": true}}'


@pytest.mark.parametrize(
    ("text", "words", "names"),
    [
        (f"One moment.\n<tool_call>\n{CALL}\n</tool_call>", "One moment.", ["report_ready"]),
        (f"<tool_call>{CALL}", "", ["report_ready"]),
        (f"```json\n{CALL.replace('arguments', 'parameters')}\n```", "", ["report_ready"]),
        (f"I will.\n\n{CALL}\n\nPlease review it.", "I will.\n\nPlease review it.", ["report_ready"]),
        (f"They wrote {CALL} to me.", f"They wrote {CALL} to me.", []),
        ('<tool_call>{"name": "report_re', "", [""]),
        ('{"name": "Ada"}', '{"name": "Ada"}', []),
    ],
)
def test_a_call_that_is_left_in_the_text_is_read(provider, text, words, names):
    provider.script(Answer(text))
    reply = complete(provider.endpoint(), PROBE)
    assert (reply.content, [call["function"]["name"] for call in reply.tool_calls]) == (words, names)
    assert all(call["function"]["arguments"] == '{"ready": true}' for call in reply.tool_calls if names[0])


@pytest.mark.parametrize("text", [CALL, f"<tool_call>{CALL}</tool_call>"])
def test_a_call_that_only_repeats_the_partners_words_is_not_made(provider, text):
    provider.script(Answer(f"They wrote:\n{text}"))
    quotation = {"role": "user", "content": f"They said {json.dumps(text)}"}
    reply = complete(provider.endpoint(), replace(PROBE, messages=[quotation]))
    assert [call["function"]["name"] for call in reply.tool_calls] == [""]


def test_a_server_that_refuses_a_schema_is_asked_for_plain_json(provider):
    provider.script(Answer("This response_format type is unavailable now", status=400), Answer("{}"))
    complete(provider.endpoint(), replace(HELLO, response_format=json_format(object_schema({}))))
    assert [body["response_format"]["type"] for body in provider.requests] == ["json_schema", "json_object"]


@every_provider
def test_a_stream_gives_whole_words_as_they_come_and_then_the_same_reply(provider, name):
    halfway, heard = threading.Event(), []
    provider.script(
        Answer(
            "Hold firm on salary.",
            [Call("report_ready", id=None if name == "openai" else "a")],
            halfway=halfway,
        )
    )

    def listen(words):
        heard.append(words)
        if words:
            halfway.set()

    reply = call_once(provider.endpoint(name, streams=True), PROBE, listen)
    assert next(filter(None, heard)) == "Hold firm"
    assert (reply.content, len(reply.tool_calls), reply.prompt_tokens) == ("Hold firm on salary.", 1, 100)


@every_provider
def test_a_stream_that_ends_halfway_is_no_reply(provider, name):
    provider.script(Answer("Hold firm on salary.", dies=True))
    with pytest.raises(LLMError) as raised:
        call_once(provider.endpoint(name, streams=True), HELLO, lambda words: None)
    assert (raised.value.failure, raised.value.partial.content) == (Failure.UNAVAILABLE, "Hold firm ")


def test_a_spec_of_the_first_format_is_written_as_it_was_read():
    stored = {
        **{"name": "Old", "provider": "openai", "model": "gpt-4o", "api_base": "", "api_key_env": "KEY"},
        **{"timeout": 60.0, "retries": 2, "input_price": "2.5", "output_price": "10"},
    }
    spec = ModelSpec(**stored)
    assert spec.model_dump_json() == json.dumps(stored, separators=(",", ":"))
    assert (spec.streams, spec.prompt_version) == (False, 1)
