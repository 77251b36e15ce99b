import pytest
from django.utils import timezone

from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from support_agent.autopilot import AUTOPILOT_NEGOTIATORS
from support_agent.permissions import capability_state
from tests.desks import BEST, MIDDLE, WORST, sit_down
from tests.fake_provider import Answer, Call
from tests.support_agent.assistants import assisted, chat, panel

pytestmark = pytest.mark.django_db

AGENT = {"driver": "Support Agent"}


@pytest.mark.parametrize(
    "driver", ["Support Agent", *(name for name in AUTOPILOT_NEGOTIATORS if name != "Bambon")]
)
def test_a_driver_takes_over_midway_and_finishes_the_round(driver):
    desk = sit_down("Conceder", seat=panel(autopilot={"driver": driver}, autonomy="suggest"))
    desk.exchange()
    assert desk.post("autopilot", on=True)["ok"]
    run_due_jobs()
    assert not desk.session.is_running
    assert {actor for actor, _kind in desk.moves[2:]} <= {"autopilot", "partner"}
    assert desk.seat.utility >= 0.35
    assert desk.session.flags == {}


@pytest.mark.parametrize(
    ("autopilot", "agent_is_on", "is_open"),
    [
        (AGENT, True, True),
        (AGENT, False, False),
        ({"driver": "Linear"}, False, True),
        ({"driver": "Linear", "allowed": False}, True, False),
        ({"driver": "Nobody"}, True, False),
    ],
)
def test_the_three_way_gate(autopilot, agent_is_on, is_open):
    desk = assisted(autopilot=autopilot)
    desk.post("assistant/preferences", enabled=agent_is_on)
    assert desk.page()["state"]["autopilot"]["usable"] == is_open
    assert desk.post("autopilot", on=True)["ok"] == is_open


def test_a_fixed_driver_is_neither_shown_nor_chosen():
    fixed = assisted(autopilot={"driver": "Linear"})
    free = assisted(
        autopilot={"driver": "Linear", "may_choose_driver": True, "allowed_drivers": ["Conceder"]}
    )
    assert "Linear" not in fixed.client.get(fixed.url).text
    assert [desk.post("autopilot", on=True, driver="Conceder")["ok"] for desk in (fixed, free)] == [
        False,
        True,
    ]
    assert not free.post("autopilot", on=True, driver="Boulware")["ok"]


def test_autopilot_lifts_autonomy_only_while_it_is_on_and_restores_no_capability():
    desk = assisted(autopilot=AGENT, autonomy="suggest")
    desk.post("assistant/preferences", capabilities={"accept": False})
    readings = []
    for on in (True, False):
        desk.post("autopilot", on=on)
        allowed = capability_state(desk.seat.assistant)
        readings.append((allowed.autonomy, allowed.has("accept")))
    assert readings == [("full", False), ("suggest", False)]


@pytest.mark.parametrize("driver", ["Support Agent", "Linear"])
def test_a_move_waits_for_the_step_delay_and_is_dropped_when_switched_off(driver):
    desk = assisted(autopilot={"driver": driver, "step_delay": 60})
    desk.post("autopilot", on=True)
    assert run_due_jobs() == 0
    desk.post("autopilot", on=False)
    Job.objects.exclude(key__startswith="deadline").update(run_after=timezone.now())
    assert run_due_jobs() == 1
    assert desk.moves[1:] == []


def test_switching_the_agent_off_hands_control_back():
    desk = assisted(autopilot=AGENT)
    desk.post("autopilot", on=True)
    desk.post("assistant/preferences", enabled=False)
    run_due_jobs()
    assert (desk.seat.assistant.autopilot_on, desk.moves[1:]) == (False, [])


@pytest.mark.parametrize(
    "answer",
    [Answer("Hmm."), Answer("Down", status=500), Answer(calls=[Call("accept_offer")])],
    ids=["no call", "an error", "an accept below the reserved value"],
)
def test_the_stall_net_counters_twice_and_then_disengages(provider, language_model, answer):
    provider.script(answer)
    desk = assisted(model=language_model, autopilot=AGENT, offer=WORST, max_tool_iterations=2)
    desk.post("autopilot", on=True)
    for _ in range(2):
        run_due_jobs()
        desk.other_side("offer", WORST)
    run_due_jobs()
    assert list(desk.session.moves.filter(role=0).values_list("actor", "offer")) == [("stall_net", BEST)] * 2
    assert not desk.seat.assistant.autopilot_on
    assert {"stall_net", "autopilot_disengaged"} <= desk.session.flags.keys()
    assert "in control again" in chat(desk, "system", "toast")[0]


def test_a_good_turn_resets_the_count_of_stalls(provider, language_model):
    stall, move = Answer("Hmm."), Answer(calls=[Call("submit_counter_offer", {"outcome": MIDDLE})])
    provider.script(stall, stall, move, stall)
    desk = assisted(model=language_model, autopilot=AGENT)
    desk.post("autopilot", on=True)
    for _ in range(5):
        run_due_jobs()
        desk.other_side()
    actors = [actor for actor, _kind in desk.moves[1::2]]
    assert actors == ["stall_net", "stall_net", "autopilot", "stall_net", "stall_net"]


def test_the_first_stall_disengages_if_the_agent_may_not_send_offers(provider, language_model):
    desk = assisted(model=language_model, autopilot=AGENT, capabilities=["chat", "accept"])
    desk.post("autopilot", on=True)
    run_due_jobs()
    assert (desk.seat.assistant.autopilot_on, desk.moves[1:]) == (False, [])


@pytest.mark.parametrize(("allowed", "status"), [(False, "running"), (True, "ended")])
def test_autopilot_ends_a_practice_round_only_if_allowed(provider, language_model, allowed, status):
    provider.script(Answer(calls=[Call("end_negotiation")]))
    autopilot = {**AGENT, "end_in_practice": allowed}
    desk = assisted(model=language_model, autopilot=autopilot, session={"is_practice": True})
    desk.post("autopilot", on=True)
    run_due_jobs()
    assert desk.session.status == status
