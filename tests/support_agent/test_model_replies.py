"""Real models' habits: schemas, signatures, words at odds, streams and structured replies."""

import json
import threading

import pytest

from parley.events.models import Event
from parley.jobs.running import run_due_jobs
from parley.llm.budgets import set_budget
from parley.llm.models import Budget, LanguageModel, LLMCall
from parley.people.models import Ownership
from support_agent.actions import speaking
from support_agent.actions.speaking import Voice
from tests.desks import BEST, MIDDLE, apply_events
from tests.fake_provider import MODELS, SIGNATURE, Answer, Call
from tests.parley.test_llm_limits import only_the_spare, with_fallback
from tests.support_agent.assistants import ask, assisted, chat

pytestmark = pytest.mark.django_db

DRAFT = Call("set_offer", {"outcome": MIDDLE})


def on_autopilot(model):
    desk = assisted(model=model, autopilot={"driver": "Support Agent"})
    desk.post("autopilot", on=True)
    run_due_jobs()
    return desk


def served_by(provider, model, name):
    model.provider, model.model = name, MODELS.get(name, "gemini-2.5-flash")
    model.api_base = provider.api_base(name)
    return model


def submit(message, **arguments):
    return Answer(calls=[Call("submit_counter_offer", {"message": message, **arguments})])


def test_gemini_is_told_each_issue_and_an_empty_outcome_sends_nothing(provider, language_model):
    provider.script(submit("Here.", outcome={}), submit("I offer $70,000.", outcome=MIDDLE))
    desk = on_autopilot(served_by(provider, language_model, "gemini"))
    declared = {tool["name"]: tool for tool in provider.requests[0]["tools"][0]["function_declarations"]}
    salary = declared["submit_counter_offer"]["parameters"]["properties"]["outcome"]["properties"]["Salary"]
    assert salary["enum"][0] == "$60,000"
    assert list(desk.session.moves.values_list("offer", "message"))[1:] == [(MIDDLE, "I offer $70,000.")]


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("name", ["anthropic", "gemini"])
def test_signed_thinking_goes_back_in_a_tool_loop_and_is_never_shown(provider, language_model, name, streams):
    language_model.streams = streams
    provider.script(Answer(calls=[DRAFT], reasoning="Musing"), Answer("Drafted."))
    desk = assisted(model=served_by(provider, language_model, name))
    ask(desk)
    assert desk.session.flags == {}
    key = "signature" if name == "anthropic" else "thoughtSignature"
    assert f'"{key}": "{SIGNATURE}"' in json.dumps(provider.requests[1])
    assert chat(desk) == ["Drafted."]
    assert "Musing" not in json.dumps(desk.page())


@pytest.mark.parametrize("message", ["Hello. I offer $70,000.", "Hello. My reserved value is 35."])
def test_autopilot_moves_without_words_that_stay_at_fault(provider, language_model, message):
    provider.script(submit(message))
    desk = on_autopilot(language_model)
    move = desk.session.moves.last()
    assert (move.actor, move.offer, move.message) == ("autopilot", BEST, "Hello.")
    assert (len(provider.requests), list(desk.session.flags)) == (2, ["words_dropped"])


def test_drafted_words_do_not_outlast_their_offer_and_the_persons_own_are_not_checked(
    provider, language_model
):
    words = Call("set_message_text", {"text": "Hello. I ask for $80,000."})
    provider.script(
        Answer(calls=[words]), Answer(calls=[DRAFT]), Answer("Done."), submit(None), Answer("Sent.")
    )
    desk = assisted(model=language_model)
    ask(desk)
    assert (desk.seat.draft_message, list(desk.session.flags)) == ("Hello.", ["words_dropped"])
    desk.post("draft", seen=1, values={}, message="I wish for $80,000.")
    ask(desk)
    assert desk.session.moves.last().message == "I wish for $80,000."


def test_a_model_with_no_tool_calls_drafts_in_one_reply_and_claims_nothing_that_failed(
    provider, language_model
):
    def drafts(outcome, words):
        return Answer(
            json.dumps({"calls": [{"name": "set_offer", "arguments": {"outcome": outcome}}], "say": words})
        )

    language_model.calls_tools = False
    provider.script(drafts({"Salary": "$1"}, "I drafted $1."), drafts(MIDDLE, "I drafted it."))
    desk = assisted(model=language_model, capabilities=["chat", "fill_offer"])
    ask(desk)
    assert (desk.seat.draft_offer, chat(desk), len(provider.requests)) == (MIDDLE, ["I drafted it."], 2)
    assert [message["role"] for message in provider.requests[1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]
    assert "tools" not in provider.requests[0]
    assert "accept_offer" not in json.dumps(provider.requests[0])


def test_as_autopilot_a_model_with_no_tool_calls_can_only_move(provider, language_model):
    language_model.calls_tools = False
    provider.script(Answer('{"calls": [{"name": "accept_offer", "arguments": {}}], "say": ""}'))
    assert on_autopilot(language_model).moves[-1] == ("autopilot", "accept")
    calls = provider.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["calls"]
    names = [call["properties"]["name"]["enum"] for call in calls["items"]["anyOf"]]
    assert (calls["minItems"], names) == (
        1,
        [["submit_counter_offer"], ["accept_offer"], ["end_negotiation"]],
    )


def test_a_long_chat_loses_its_oldest_turns_and_never_the_brief(provider, language_model):
    language_model.context_tokens = 3000
    provider.script(Answer("Blah. " * 350))
    desk = assisted(model=language_model, capabilities=["chat"])
    for number in range(4):
        ask(desk, f"Question {number}")
    last = json.dumps(provider.requests[-1])
    assert "working from home matters most" in last and "Question 3" in last and "Question 0" not in last
    assert (len(chat(desk)), list(desk.session.flags)) == (4, ["history_shortened"])


@pytest.fixture
def midway(monkeypatch):
    """Runs `midway.then` in the turn's own thread once words are shown, and lets the stream go on."""
    event, write = threading.Event(), Voice.write
    event.then = lambda: None

    def watched(self, words):
        write(self, words)
        if words and not event.is_set():
            event.then()
            event.set()

    monkeypatch.setattr(Voice, "write", watched)
    return event


def test_a_reload_in_mid_reply_shows_the_sanitised_words_so_far(provider, language_model, midway):
    text = "<think>Musing</think>**Hold** <img src=x> firm, and " + "wait " * 12
    provider.script(Answer(text, halfway=midway))
    desk, pages = assisted(model=language_model), []
    old = desk.page()
    midway.then = lambda: pages.append(desk.page())
    ask(desk)
    assert pages[0]["state"]["writing"].startswith("<p><strong>Hold</strong> &lt;img src=x&gt; firm")
    events = list(Event.objects.order_by("number"))
    assert apply_events(old, events) == apply_events(pages[0], events) == desk.page()["state"]
    assert "Musing" not in str([event.data for event in events])
    answer = desk.seat.chat_messages.last()
    assert 0 < LLMCall.objects.get().first_word_ms <= answer.first_word_ms


def test_a_slow_server_shows_the_first_words_and_then_the_whole_reply(provider, language_model, monkeypatch):
    monkeypatch.setattr(speaking, "REST_FACTOR", 10**6)
    monkeypatch.setattr(speaking, "LONGEST_REST_SECONDS", 3600)
    text = "Hold firm on the days at home, and give way on the start date."
    provider.script(Answer(text, pace=0.1))
    desk = assisted(model=language_model)
    ask(desk)
    shown = [
        event.data["set"]["writing"] for event in Event.objects.filter(kind="writing").order_by("number")
    ]
    assert [bool(words) for words in shown] == [True, False]
    assert chat(desk) == [text]


def test_a_model_that_once_reasoned_without_an_opening_tag_is_held_back(provider, language_model):
    slow = threading.Event()
    provider.script(Answer("Hmm.</think>One."), Answer("Musing and more musing.</think>Two.", halfway=slow))
    desk = assisted(model=language_model)
    ask(desk)
    threading.Timer(0.6, slow.set).start()
    ask(desk)
    assert (chat(desk), LanguageModel.objects.get().reasons_in_text) == (["One.", "Two."], True)
    assert "Musing" not in str(list(Event.objects.values_list("data")))


def test_a_stopped_reply_keeps_what_was_read_and_does_nothing_more(provider, language_model, midway):
    provider.script(Answer("I will accept this.", [Call("accept_offer")], halfway=midway), Answer("Fine."))
    desk = assisted(model=language_model)
    midway.then = lambda: desk.post("assistant/stop")
    ask(desk, "First")
    assert list(desk.seat.chat_messages.values_list("text", "is_unfinished")) == [
        ("First", False),
        ("I will", True),
    ]
    assert (desk.session.is_running, desk.session.flags) == (True, {})
    ask(desk, "Second")
    assert [message["content"] for message in provider.requests[1]["messages"][1:3]] == ["First", "I will"]


def test_a_stream_that_dies_acts_on_nothing_and_is_charged_in_full(provider, language_model, midway):
    provider.script(Answer("I will accept this.", [Call("accept_offer")], halfway=midway, dies=True))
    set_budget(Ownership(None, "playground"), max_cost=None, max_tokens=15_000)
    desk = assisted(model=language_model)
    ask(desk)
    ask(desk)
    assert (chat(desk), desk.session.is_running, len(provider.requests)) == (["I will"], True, 1)
    assert set(desk.session.flags) == {"assistant_failed", "assistant_over_budget"}
    assert 2000 < Budget.objects.get(scope="playground").used_tokens <= 15_000


@pytest.mark.parametrize("trouble", ["dies", "limited"])
def test_the_fallback_answers_within_the_same_grant_and_is_flagged(provider, language_model, midway, trouble):
    language_model.retries = 2 if trouble == "limited" else 0
    primary = {
        "dies": Answer("I will accept this.", halfway=midway, dies=True),
        "limited": Answer(status=429, headers={"Retry-After": "60"}),
    }
    provider.respond = only_the_spare(primary[trouble], Answer("From the spare.", [Call("accept_offer")]))
    desk = assisted(model=with_fallback(language_model), capabilities=["chat"], max_tool_iterations=1)
    ask(desk)
    assert (chat(desk), list(desk.session.flags)) == (["From the spare."], ["model_fallback"])
    assert desk.session.is_running
