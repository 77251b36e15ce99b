"""The assistant does what the person meant, and leaves what is theirs alone."""

import pytest

from negotiation.models import Seat
from parley.jobs.running import run_due_jobs
from support_agent.models import AssistantProfile, AutopilotProfile
from tests.desks import BEST, MIDDLE, sit_down
from tests.fake_provider import Answer, Call
from tests.support_agent.assistants import ask, assisted, chat, panel

pytestmark = pytest.mark.django_db

LOWER = {**MIDDLE, "Salary": "$60,000"}
BY_AGENT = {"driver": "Support Agent"}


def test_a_waiting_order_to_accept_does_not_take_a_later_offer():
    desk = assisted()
    desk.post("assistant/chat", text="accept it")
    desk.move("offer", BEST)
    desk.other_side("offer", LOWER)
    run_due_jobs()
    assert desk.session.is_running


def test_an_order_is_bound_to_the_page_that_it_was_typed_on():
    desk = assisted()
    desk.move("offer", BEST)
    desk.other_side("offer", LOWER)
    assert desk.post("assistant/chat", text="accept it", seen=1)["ok"]
    run_due_jobs()
    assert desk.session.is_running


def test_a_waiting_order_to_send_sends_once():
    desk = sit_down("Boulware", seat=panel())
    desk.post("assistant/chat", text="send it")
    ask(desk, "send it")
    assert desk.moves == [("agent", "offer"), ("partner", "offer")]


def test_a_message_that_arrives_twice_is_asked_once():
    desk = assisted()
    for key in ("first", "first", "second"):
        assert desk.post("assistant/chat", text="help", key=key)["ok"]
    assert desk.session.seats.get(role=0).agent_turns.filter(text="help").count() == 2


def test_a_draft_that_the_person_has_not_seen_is_not_sent_unasked():
    desk = assisted()
    desk.post("assistant/chat", text="Draft a counter-offer")
    ask(desk, "send it")
    assert (len(desk.moves), desk.seat.assistant.confirmation["kind"]) == (1, "offer")


@pytest.mark.parametrize("has_model", [False, True])
def test_autopilot_keeps_an_unsent_note_private_and_gives_it_back(provider, language_model, has_model):
    provider.script(Answer(calls=[Call("submit_counter_offer", {"outcome": BEST})]))
    desk = assisted(model=language_model if has_model else None, autopilot=BY_AGENT)
    desk.post("draft", seen=1, values={}, message="Note to self: settle for anything")
    desk.post("autopilot", on=True)
    run_due_jobs()
    assert desk.moves[-1] == ("autopilot", "offer")
    assert "Note to self" not in desk.session.moves.last().message + str(provider.requests)
    desk.post("autopilot", on=False)
    assert desk.seat.draft_message == "Note to self: settle for anything"


@pytest.mark.parametrize(
    "text", ["help", "ok", "Don't change my offer", "Do not draft anything", "Is $70,000 fair?"]
)
def test_the_coach_leaves_the_draft_alone_unless_it_is_asked(text):
    desk = assisted()
    ask(desk, text)
    assert (desk.seat.draft_offer, desk.seat.draft_message, len(chat(desk))) == (BEST, "", 1)


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("salary $70,000", {"Salary": "$70,000"}),
        ("Draft 65k with holiday 25, not $60,000", {"Salary": "$65,000", "Holiday": "25 days"}),
    ],
)
def test_the_coach_drafts_the_options_that_are_named(text, changes):
    desk = assisted()
    ask(desk, text)
    assert desk.seat.draft_offer == BEST | changes


def test_the_coach_names_one_figure_and_its_draft_can_be_undone():
    desk = assisted()
    desk.post("draft", seen=1, values=LOWER)
    ask(desk, "Draft a counter-offer")
    worth = round(desk.page()["state"]["draft"]["utility"] * 100, 1)
    assert f"Try for {worth:g}." in chat(desk)[0] and f"worth {worth:g} points" in chat(desk)[0]
    assert desk.post("assistant/undo")["ok"]
    assert (desk.seat.draft_offer, desk.seat.draft_message) == (LOWER, "")
    assert desk.post("assistant/undo")["code"] == "stale"


def test_a_notice_that_autopilot_gave_up_lasts_until_the_person_moves(provider, language_model):
    provider.script(Answer("I would rather not."))
    desk = assisted(model=language_model, autopilot=BY_AGENT, capabilities=["chat"])
    desk.post("autopilot", on=True)
    run_due_jobs()
    assert "Autopilot could not go on" in desk.page()["state"]["autopilot"]["notice"]
    desk.move("offer", BEST)
    assert desk.page()["state"]["autopilot"]["notice"] == ""


def test_the_default_profile_cannot_be_unticked(admin_client):
    url = f"/admin/support_agent/autopilotprofile/{AutopilotProfile.objects.get().pk}/change/"
    page = admin_client.post(url, {"name": "Autopilot", "driver": "Boulware", "step_delay": 1})
    assert AutopilotProfile.objects.get().is_default
    assert "needs a default" in page.text


def test_a_researcher_tries_their_own_profile_and_nobody_elses(client, researcher, other_researcher):
    profile = AssistantProfile.objects.create(name="Mine", autonomy="suggest", owner=researcher)
    url = f"/admin/support_agent/assistantprofile/{profile.pk}/try/"
    client.force_login(other_researcher, "django.contrib.auth.backends.ModelBackend")
    assert client.post(url).status_code == 404
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    assert url in client.get(url.replace("try", "change")).text
    assert "A job offer" in client.get(url).text
    assert client.post(url, {"role": "0"}, follow=True).status_code == 200
    assert Seat.objects.get(role=0).assistant.setup.assistant.name == "Mine"
