"""An outage costs nobody time."""

import time
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from mediation.models import Room
from negotiation.actions.moves import end_if_overdue
from negotiation.models import Session
from parley.health.heartbeats import note_web
from parley.health.models import Heartbeat, Uptime
from parley.health.outages import Pulse, time_lost
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from parley.people.presence import note_present
from studies.actions.timeouts import time_out_if_idle
from studies.lobby.models import Ticket
from studies.models import Participant
from tests.desks import BEST, sit_down
from tests.mediation.test_room_rules import open_for
from tests.servers import wait_for
from tests.studies.building import Person, published
from tests.studies.lobby import arrive, let_wait, lobby, pair, run_timers

pytestmark = pytest.mark.django_db


def ago(seconds):
    return timezone.now() - timedelta(seconds=seconds)


def was_up(*spans):
    for began, ended in spans:
        Uptime.objects.create(began=ago(began), ended=ago(ended))


def desk_of_45_seconds(started):
    desk = sit_down(time_limit=45)
    times = {
        name: F(name) - timedelta(seconds=started) for name in ("started_at", "turn_started_at", "deadline")
    }
    Session.objects.update(**times)
    return desk


def seconds_left(row):
    return round((row.deadline - timezone.now()).total_seconds(), -1)


@pytest.mark.parametrize(
    ("spans", "lost"),
    [
        ([], 0),
        ([(500, 5)], 0),
        ([(500, 90), (20, 1)], 70),
        ([(500, 90)], 90),
        # The second begins after the first deadline, and before the one that the first gave.
        ([(500, 90), (60, 40), (20, 1)], 50),
        ([(500, 30), (2, 1)], 0),
        ([(500, 300)], 0),
        ([(500, 110), (80, 1)], 20),
    ],
)
def test_a_clock_loses_the_outages_that_fall_within_it(spans, lost):
    was_up(*spans)
    assert round(time_lost(ago(100), ago(55)).total_seconds(), -1) == lost


@pytest.mark.parametrize("first_back", ["a move", "the page", "the pulse"])
def test_a_round_gets_its_time_back_whoever_notices_first(first_back):
    desk = desk_of_45_seconds(started=75)
    was_up((500, 70))
    if first_back == "a move":
        desk.move("offer", BEST)
        assert desk.session.moves.get().relative_time < 0.2
    elif first_back == "the page":
        assert desk.page()["state"]["round"]["status"] == "running"
    else:
        note_web()
        Pulse.tick(None)
        run_due_jobs()
    session = desk.session
    assert (session.is_running, seconds_left(session), list(session.flags)) == (True, 40, ["interrupted"])
    assert Job.objects.filter(run_after=session.deadline).exists()


def test_time_that_was_given_back_is_not_given_again():
    desk = desk_of_45_seconds(started=200)
    was_up((500, 190), (120, 1))
    end_if_overdue(desk.session)
    assert (desk.session.status, round(desk.session.seconds_given_back)) == ("timed_out", 70)


def test_the_pulse_does_not_count_the_time_in_which_no_page_was_served():
    was_up((500, 60))
    Heartbeat.objects.create(name="web", seen_at=ago(58))
    Pulse.tick(None)
    assert round(time_lost(ago(100), ago(0)).total_seconds(), -1) == 60


def test_a_room_gets_its_time_back():
    open_for()
    Room.objects.update(opened_at=ago(100), deadline=ago(40))
    was_up((500, 90), (1, 0))
    Job.objects.update(run_after=ago(1))
    run_due_jobs()
    room = Room.objects.get()
    assert (room.is_open, seconds_left(room), room.flags) == (True, 50, ["interrupted"])


@pytest.mark.parametrize(("spans", "status"), [([(9000, 3000), (5, 0)], ""), ([(9000, 0)], "timed_out")])
def test_an_outage_does_not_count_as_doing_nothing(spans, status):
    Person(published())
    Participant.objects.update(active_at=ago(3700))
    was_up(*spans)
    time_out_if_idle(Participant.objects.get())
    assert Participant.objects.get().exit_status == status


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("spans", "status"),
    [([(500, 1)], "unmatched"), ([(500, 100)], "waiting"), ([(500, 100), (5, 1)], "waiting")],
)
def test_a_lobby_waits_while_workers_run_and_no_page_is_served(spans, status):
    arrive(published(lobby(), pair()), 1)
    let_wait(301, connected=False)
    was_up(*spans)
    run_timers("CheckLobby")
    assert Ticket.objects.get().status == status


def test_a_short_stall_at_the_end_of_a_wait_does_not_cost_somebody_their_agents():
    [person] = arrive(published(lobby(when_unmatched="agents"), pair()), 1)
    let_wait(301, connected=False)
    Ticket.objects.update(seen_at=ago(10))
    run_timers("CheckLobby")
    note_present({"socket": person.guest.pk})
    run_timers("CheckLobby")
    assert Ticket.objects.get().status == "matched"


def test_a_round_outlives_a_server_that_was_killed_until_after_its_deadline(server):
    wait_for(lambda: Uptime.objects.filter(ended__gte=ago(5)).exists())
    desk = sit_down(time_limit=14)
    server.kill()
    time.sleep(16)
    server.start()
    wait_for(lambda: desk.session.seconds_given_back or not desk.session.is_running)
    assert desk.session.deadline > Uptime.objects.latest("pk").began + timedelta(seconds=10)
    assert "interrupted" in desk.session.flags
