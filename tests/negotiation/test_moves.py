from datetime import timedelta

import pytest
from django.utils import timezone

from negotiation.actions.clock import extend_deadline
from negotiation.models import Scenario, Session
from negotiation.specs import SeatSetup
from parley.events.models import Event
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from parley.people.scopes import erase_scope
from tests.desks import BEST, MIDDLE, WORST, apply_events, sit_down

pytestmark = pytest.mark.django_db


def let_time_run_out(desk):
    past = timezone.now() - timedelta(seconds=1)
    Session.objects.filter(pk=desk.session_id).update(deadline=past, started_at=past - timedelta(minutes=15))


def test_an_agreement_gives_each_seat_its_utility():
    desk = sit_down(None)
    desk.move("offer", BEST)
    desk.other_side("offer", MIDDLE)

    assert desk.move("accept")["ok"]

    assert (desk.session.status, desk.session.offer) == ("agreed", MIDDLE)
    assert [seat.utility for seat in desk.session.seats.all()] == pytest.approx([0.58, 0.65])
    assert "You reached an agreement" in desk.client.get(desk.url, follow=True).text


def test_ending_gives_each_seat_its_reserved_value():
    desk = sit_down(None)
    desk.move("end")
    assert [seat.utility for seat in desk.session.seats.all()] == [0.35, 0.35]
    assert "You ended the negotiation" in desk.client.get(desk.url, follow=True).text


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"kind": "accept"}, "no offer to accept"),
        ({"kind": "offer"}, "a value for each issue"),
        ({"kind": "offer", "offer": {**BEST, "Salary": "$1"}}, '"$1" is not an option for Salary'),
        ({"kind": "offer", "offer": {**BEST, "Car": "Yes"}}, '"Car" is not an issue'),
        ({"kind": "offer", "offer": {"Salary": "$80,000"}}, "no value for: Days at home"),
        ({"kind": "offer", "offer": BEST, "message": "x" * 2001}, "at most 2000"),
        ({"kind": "offer", "offer": BEST, "message": "\x00"}, "NUL"),
        ({"kind": "timeout"}, "kind"),
    ],
)
def test_an_illegal_move_is_explained_and_not_made(body, words):
    desk = sit_down(None)
    assert words in desk.post("move", seen=0, **body)["error"]
    assert desk.moves == []


def test_a_move_out_of_turn_is_refused():
    desk = sit_down(None, first_mover=1)
    assert desk.move("offer", BEST)["code"] == "not_your_turn"


def test_accepting_an_offer_that_has_been_replaced_is_refused():
    desk = sit_down(None, first_mover=1)
    desk.other_side("offer", MIDDLE)
    desk.move("offer", BEST)
    desk.other_side("offer", WORST)
    assert desk.post("move", seen=1, kind="accept")["code"] == "stale"
    assert desk.session.is_running


@pytest.mark.parametrize(("kind", "status"), [("accept", "agreed"), ("end", "out_of_steps")])
def test_the_final_offer_can_be_answered_but_not_countered(kind, status):
    desk = sit_down(None, n_steps=1)
    desk.move("offer", BEST)
    desk.other_side()
    assert "final offer" in desk.move("offer", BEST)["error"]
    desk.move(kind)
    assert desk.session.status == status


@pytest.mark.parametrize("noticed_by", ["move", "page", "job"])
def test_the_clock_ends_the_round_at_its_deadline(noticed_by):
    desk = sit_down(None)
    let_time_run_out(desk)
    if noticed_by == "move":
        assert desk.move("offer", BEST)["code"] == "over"
    elif noticed_by == "page":
        assert desk.page()["state"]["round"]["status"] == "timed_out"
    else:
        Job.objects.update(run_after=timezone.now())
        run_due_jobs()
    assert desk.moves == [("clock", "timeout")]
    assert desk.session.ended_at == desk.session.deadline


def test_a_response_time_runs_from_the_previous_move():
    desk = sit_down(None)
    Session.objects.update(turn_started_at=timezone.now() - timedelta(seconds=42))
    desk.move("offer", BEST)
    move = desk.session.moves.get()
    assert 42_000 <= move.response_ms < 142_000


@pytest.mark.parametrize(("applied", "expected"), [(False, 0.58), (True, 0.58 * 0.5 ** (1 / 11))])
def test_a_discount_applies_only_when_switched_on(applied, expected):
    Scenario.objects.filter(slug="job-offer").update(first_discount=0.5, apply_discount=applied)
    desk = sit_down(None, first_mover=1)
    assert ("Time costs you" in desk.client.get(desk.url).text) == applied
    desk.other_side()
    desk.move("accept")
    assert (desk.seat.utility, desk.seat.discounted_utility) == pytest.approx((0.58, expected))


def test_editing_a_scenario_does_not_reach_a_running_session():
    desk = sit_down(None)
    Scenario.objects.update(first_reserved_value=0.9, first_brief="Edited")
    assert "Edited" not in desk.client.get(f"{desk.url}tools/scenario/").text
    desk.move("end")
    assert desk.seat.utility == 0.35


def test_the_editor_opens_at_the_best_outcome_and_later_at_the_last_offer():
    desk = sit_down(None)
    assert desk.page()["state"]["draft"]["offer"] == BEST
    desk.move("offer", MIDDLE, "Hello")
    draft = desk.page()["state"]["draft"]
    assert (draft["offer"], draft["message"]) == (MIDDLE, "")


def test_a_late_save_does_not_bring_back_a_sent_message():
    desk = sit_down(None)
    desk.move("offer", MIDDLE, "Hello")
    assert desk.post("draft", seen=0, message="Hello")["code"] == "stale"
    assert desk.seat.draft_message == ""


def test_an_old_page_plus_the_events_equals_a_fresh_load():
    desk = sit_down(seat=SeatSetup(view="full"))
    old = desk.page()
    desk.post("draft", seen=0, values={"Salary": "$75,000"}, message="Typing")
    desk.exchange()
    desk.post("tab", tool="trace", visible=True, pane="upper", position=0)
    desk.post("tools/random_offer/act")
    extend_deadline(desk.session_id, timedelta(minutes=5))
    desk.move("accept")
    assert apply_events(old, Event.objects.order_by("number")) == desk.page()["state"]
    assert "time_extended" in desk.session.flags


def test_erasing_a_scope_removes_its_sessions_events_and_jobs():
    desk = sit_down()
    desk.exchange()
    erase_scope("playground")
    assert [model.objects.count() for model in (Session, Event, Job)] == [0, 0, 0]
    assert desk.client.get(desk.url).status_code == 404
