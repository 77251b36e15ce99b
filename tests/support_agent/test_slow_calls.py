"""The world changes while the model is thinking."""

import threading
from functools import partial

import pytest
from django.db import connection

from parley.jobs.running import run_due_jobs
from support_agent.models import AssistantProfile, SiteMode
from tests.desks import BEST, MIDDLE, WORST
from tests.fake_provider import Answer, Call
from tests.servers import wait_for
from tests.support_agent.assistants import ask, assisted, chat

pytestmark = [pytest.mark.services, pytest.mark.django_db(transaction=True)]


def answer_after(provider, change, call):
    def slowly(body):
        change()
        connection.close()
        return Answer(calls=[call])

    provider.script(slowly, Answer("Done."))


def revoke(desk):
    profile = AssistantProfile.objects.get(is_default=True)
    profile.capabilities.remove("accept")
    profile.save()


def lower_autonomy(desk):
    profile = AssistantProfile.objects.get(is_default=True)
    profile.autonomy = "suggest"
    profile.save()


def brake(desk):
    SiteMode(pk=1, setting="off").save()


def partner_moves(desk):
    desk.move("offer", BEST)
    desk.other_side("offer", {**MIDDLE, "Salary": "$65,000"})


def switch_off_and_on(desk):
    desk.post("assistant/preferences", enabled=False)
    desk.post("assistant/preferences", enabled=True)


def narrow(desk):
    desk.post("assistant/preferences", capabilities={"accept": False})


def nothing(desk):
    pass


@pytest.mark.parametrize(
    ("change", "status", "flags"),
    [
        (nothing, "agreed", []),
        (narrow, "running", []),
        (switch_off_and_on, "running", []),
        (partner_moves, "running", []),
        (revoke, "running", ["capability_revoked"]),
        (lower_autonomy, "running", ["autonomy_lowered"]),
        (brake, "running", ["assistant_off"]),
    ],
)
def test_a_change_during_the_call_stops_a_stale_accept(provider, language_model, change, status, flags):
    AssistantProfile.objects.update(engine="model", model=language_model)
    desk = assisted(AssistantProfile.objects.get(is_default=True).freeze())
    answer_after(provider, lambda: change(desk), Call("accept_offer"))
    ask(desk)
    assert (desk.session.status, list(desk.session.flags)) == (status, flags)
    assert not desk.seat.assistant.open_turns.exists()


@pytest.mark.parametrize(
    "call",
    [
        Call("set_message_text", {"text": "Mine"}),
        Call("set_offer", {"outcome": BEST}),
        Call("submit_counter_offer"),
    ],
)
def test_the_agent_leaves_what_the_person_changed_meanwhile(provider, language_model, call):
    desk = assisted(model=language_model)
    answer_after(provider, lambda: desk.post("draft", seen=1, values=MIDDLE, message="Half a th"), call)
    ask(desk)
    assert (desk.seat.draft_offer, desk.seat.draft_message, desk.moves[1:]) == (MIDDLE, "Half a th", [])


def test_switching_autopilot_off_fences_its_turn_and_the_stall_net(provider, language_model):
    desk = assisted(model=language_model, autopilot={"driver": "Support Agent"})
    answer_after(provider, lambda: desk.post("autopilot", on=False), Call("accept_offer"))
    desk.post("autopilot", on=True)
    run_due_jobs()
    assert (desk.moves[1:], desk.session.flags) == ([], {})


@pytest.mark.slow
def test_a_turn_goes_on_from_its_last_round_after_kill_9(provider, language_model, idle_server):
    killed = threading.Event()

    def hang(body):
        killed.wait(120)
        return Answer("Lost.")

    provider.script(Answer(calls=[Call("send_toast", {"message": "Once"})]), hang, Answer("Back."))
    desk = assisted(model=language_model, offer=WORST)
    desk.post("assistant/chat", text="Help me")
    idle_server.start()
    wait_for(lambda: len(provider.requests) == 2, 180)
    idle_server.kill()
    killed.set()

    idle_server.start()

    assert wait_for(lambda: chat(desk), 180) == ["Back."]
    assert chat(desk, channel="toast") == ["Once"]
    assert provider.requests[2]["messages"] == provider.requests[1]["messages"]


@pytest.mark.slow
def test_a_hanging_model_holds_up_nobody_else(provider, language_model, idle_server):
    over = threading.Event()
    provider.respond = lambda body: over.wait(600) and Answer("At last.")
    language_model.timeout = 600
    stuck = [assisted(model=language_model) for _ in range(70)]
    coached = assisted(AssistantProfile.objects.get(is_default=True).freeze())
    for desk in stuck:
        desk.post("assistant/chat", text="Help me")
    idle_server.start()
    wait_for(lambda: len(provider.requests) >= 70, 180)
    coached.post("assistant/chat", text="Is this offer good?")
    wait_for(lambda: chat(coached))
    over.set()
    for desk in stuck:
        assert wait_for(partial(chat, desk)) == ["At last."]
    assert len(provider.requests) == 70
