"""What providers really do, through litellm, in each wire format."""

import json

import pytest

from parley.jobs.running import run_due_jobs
from parley.llm.models import LLMCall
from tests.desks import MIDDLE
from tests.fake_provider import MODELS, Answer, Call
from tests.support_agent.assistants import ask, assisted, chat

pytestmark = pytest.mark.django_db


@pytest.fixture(params=list(MODELS))
def model(request, provider, language_model):
    language_model.provider, language_model.model = request.param, MODELS[request.param]
    language_model.api_base = provider.api_base(request.param)
    return language_model


def test_a_tool_call_and_its_result_make_the_round_trip(provider, model):
    provider.script(Answer(calls=[Call("set_offer", {"outcome": MIDDLE})]), Answer("Drafted."))
    desk = assisted(model=model)
    ask(desk)
    assert (desk.seat.draft_offer, chat(desk)) == (MIDDLE, ["Drafted."])
    assert len(provider.requests[0]["tools"]) == 12
    assert "unrecognised" in json.dumps(provider.requests[1]["messages"][-1])


def test_an_empty_reply_is_explained_and_kept_out_of_the_conversation(provider, model):
    provider.script(Answer(""), Answer("Here."))
    desk = assisted(model=model)
    ask(desk)
    ask(desk)
    assert (len(chat(desk, "system")), chat(desk)) == (1, ["Here."])
    assert "assistant" not in [message["role"] for message in provider.requests[1]["messages"]]


@pytest.mark.parametrize(
    ("call", "toasts"),
    [
        (Call("send_toast", '{"message": "CUT-SHO'), []),
        (Call("send_toast", '["CUT-SHO"]'), []),
        (Call(None, {"message": "Hi"}), []),
        (Call("no such tool!", {}), []),
        (Call("send_toast", {"message": 5, "level": "loud"}), []),
        (Call("send_toast", {"message": "Hi"}, as_object=True), ["Hi"]),
        (Call("send_toast", {"message": "Hi"}, id=None), ["Hi"]),
    ],
    ids=["truncated", "a list", "no name", "a bad name", "wrong types", "an object", "no id"],
)
def test_an_odd_call_does_not_spoil_the_conversation(provider, model, call, toasts):
    model.streams = False
    provider.script(Answer(calls=[call]), Answer("Fine."))
    desk = assisted(model=model)
    ask(desk)
    ask(desk)
    assert chat(desk)[-1] == "Fine."
    assert "CUT-SHO" not in json.dumps(provider.requests)
    # litellm itself rejects these, which counts as a failed call.
    is_unreadable = model.provider == "anthropic" and None in (call.id, call.name)
    if is_unreadable:
        assert "assistant_failed" in desk.session.flags
    else:
        assert chat(desk, channel="toast") == toasts
        assert ("false" in json.dumps(provider.requests[1]["messages"][-1])) == (not toasts)


@pytest.mark.parametrize("model", ["anthropic"], indirect=True)
def test_anthropic_gets_a_user_first_unique_ids_and_each_result_next(provider, model):
    twice = Answer("Look.", calls=[Call("list_tools", id="same"), Call("list_tools", id="same")])
    provider.script(twice, twice, Answer("Done."))
    desk = assisted(model=model, on_negotiation_started=True)
    ask(desk)

    messages = provider.requests[-1]["messages"]

    def ids(message, kind, key):
        return [block[key] for block in message["content"] if block["type"] == kind]

    used = [ids(message, "tool_use", "id") for message in messages]
    assert messages[0]["role"] == "user"
    assert len({call for calls in used for call in calls}) == 4
    assert used[:-1] == [ids(message, "tool_result", "tool_use_id") for message in messages[1:]]


def test_autopilot_moves_even_if_a_tool_call_cannot_be_required(provider, model):
    provider.respond = lambda body: (
        Answer("tool_choice is not supported", status=400)
        if "tool_choice" in body
        else Answer(calls=[Call("accept_offer")])
    )
    desk = assisted(model=model, autopilot={"driver": "Support Agent"})
    desk.post("autopilot", on=True)
    run_due_jobs()
    assert desk.moves[1:] == [("autopilot", "accept")]
    assert len(provider.requests) == (1 if model.provider == "ollama" else 2)


def test_a_reply_with_no_tool_call_falls_into_the_stall_net(provider, model):
    provider.script(Answer("I would accept."))
    desk = assisted(model=model, autopilot={"driver": "Support Agent"})
    desk.post("autopilot", on=True)
    run_due_jobs()
    assert desk.moves[1:] == [("stall_net", "offer")]


def test_a_silent_provider_times_out(provider, model):
    provider.script(Answer("Too late.", delay=3))
    model.timeout = 0.3
    desk = assisted(model=model)
    ask(desk)
    assert "took too long" in chat(desk, "system")[0]


def test_the_log_holds_what_was_really_sent(provider, model):
    ask(assisted(model=model))
    logged = LLMCall.objects.get().sent
    assert {key: logged[key] for key in provider.requests[0] if key != "stream"} == {
        key: value for key, value in provider.requests[0].items() if key != "stream"
    }


def test_a_reasoning_model_gets_no_temperature_and_its_own_name_for_the_limit(provider, language_model):
    language_model.model = "o3-mini"
    ask(assisted(model=language_model))
    for sent in (provider.requests[0], LLMCall.objects.get().sent):
        assert (sent.get("temperature"), sent.get("max_completion_tokens")) == (None, 2000)
