import csv
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import serializers
from django.utils import timezone

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from negotiation.pairs.models import Attendance
from parley.commands import Refused
from parley.jobs.running import run_due_jobs
from parley.llm.models import Budget, LLMCall
from studies.actions.erasure import delete_study, withdraw
from studies.actions.pilots import start_pilot
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.exports.writing import ENCODING, write_folder
from studies.lobby.models import Group, Meeting
from studies.reports.pilots import pilot_report
from studies.reports.results import results_of
from support_agent.actions.chat import send_chat
from tests.studies.building import DEBRIEF, published
from tests.studies.lobby import arrive, get_ready, lobby, meet, pair, run_timers

pytestmark = pytest.mark.django_db

COACH = {"defaults": {"assistant": "coach"}, "materials": {"assistant": {"coach": {"name": "Coach"}}}}


def move(role, kind=MoveKind.OFFER, message="", actor=Actor.PERSON):
    session = Session.objects.first()
    offer = session.domain.best_outcome(role) if kind == MoveKind.OFFER else None
    make_move(session.pk, role, actor, session.move_count, Decision(kind, offer, message))


def stay_away(role, seconds):
    Attendance.objects.filter(role=role).update(seen_at=timezone.now() - timedelta(seconds=seconds))
    run_timers("RollCall")


def other_seat_for(person):
    return person.client.get(f"{Session.objects.first().get_absolute_url()}state/").json()["state"]["other"]


def exported(study, folder, table, **options):
    write_folder(Selection(study, **options), folder)
    with (folder / f"{table}.csv").open(encoding=ENCODING, newline="") as file:
        return list(csv.DictReader(file))


def whole_database():
    return "".join(serializers.serialize("json", model.objects.all()) for model in apps.get_models())


def test_a_pairs_round_begins_when_both_are_ready_and_each_goes_on_to_their_own_page(tmp_path):
    study = published(lobby(), pair(rounds=2), DEBRIEF, defaults={"role": "alternating"})
    people = arrive(study, 2)
    for _ in range(2):
        assert get_ready(people[0]).url == people[0].url
        assert not Session.objects.filter(status="running").exists()
        assert get_ready(people[1]).url == (desk := Session.objects.first().get_absolute_url())
        move(0), move(1, MoveKind.ACCEPT)
        for person in people:
            assert f'href="{person.row.get_absolute_url()}"' in person.open(desk).html
    assert [person.reload().heading for person in people] == ["Debrief"] * 2
    rows = exported(study, tmp_path, "sessions")
    assert [row["role"] for row in rows] in (list("0110"), list("1001"))
    assert {(row["group"], row["partner"], row["agreed"]) for row in rows} == {
        (str(Group.objects.get().pk), "", "1")
    }
    assert rows[0]["utility"] == rows[2]["partner_utility"]


def test_a_pairs_desk_shows_who_is_away_until_they_come_back():
    first, second = meet(published(lobby(), pair()), 2)
    stay_away(1, 20)
    assert other_seat_for(first)["away_until"] / 1000 == pytest.approx(
        timezone.now().timestamp() + 70, abs=30
    )
    assert other_seat_for(second)["away_until"] is None
    second.client.post(f"{Session.objects.get().get_absolute_url()}here/")
    run_timers("RollCall")
    assert other_seat_for(first)["away_until"] is None


def test_after_the_grace_period_a_pairs_rounds_end_without_penalty_for_the_one_who_stayed():
    first, second = meet(published(lobby(), pair(rounds=2), DEBRIEF), 2)
    stay_away(1, 91)
    session = Session.objects.get()
    assert (session.status, list(session.flags)) == ("stopped", ["participant_left"])
    assert "not held against you" in first.open(session.get_absolute_url()).html
    assert second.row.exit_status == ExitStatus.TIMED_OUT
    assert "this part cannot take place" in first.reload().send().html
    assert first.send(go_on="").send().row.exit_status == ExitStatus.DONE


def test_after_the_grace_period_an_agent_takes_the_seat_of_one_of_a_pair():
    first, second = meet(published(lobby(), pair(rounds=2, when_gone="agent"), **COACH), 2)
    move(0)
    stay_away(1, 91)
    session = Session.objects.get()
    assert (session.moves.last().actor, list(session.flags)) == ("partner", ["seat_taken_over"])
    assert other_seat_for(first) == {"away_until": None, "is_agent": True}
    assert second.open(session.get_absolute_url()).heading == "You have left this negotiation"
    move(0)
    with pytest.raises(Refused, match="An agent has this seat"):
        move(1, actor=Actor.AUTOPILOT)
    run_due_jobs()
    move(0, MoveKind.END)
    get_ready(first)
    assert list(Session.objects.first().flags) == ["agent_filled_seat"]


def test_with_both_of_a_pair_gone_no_agent_plays_on():
    people = meet(published(lobby(), pair(when_gone="agent")), 2)
    Attendance.objects.update(seen_at=timezone.now() - timedelta(seconds=91))
    run_timers("RollCall")
    assert Session.objects.get().status == "stopped"
    assert [person.row.exit_status for person in people] == [ExitStatus.TIMED_OUT] * 2


@pytest.mark.parametrize(("late_by", "exit_status"), [(1, ExitStatus.TIMED_OUT), (60, "")])
def test_one_of_a_pair_who_never_gets_ready_is_dropped_unless_the_server_was_down(late_by, exit_status):
    ready, absent = arrive(published(lobby(), pair()), 2)
    get_ready(ready)
    Meeting.objects.update(deadline=timezone.now() - timedelta(seconds=late_by))
    run_timers("CheckMeeting")
    assert absent.row.exit_status == exit_status
    assert ("cannot take place" in ready.reload().html) == bool(exit_status)


def test_each_of_a_pair_pays_for_their_own_assistant(language_model, provider):
    helper = {"assistant": {"helper": {"name": "Helper", "model": language_model.name}}}
    first, second = meet(published(lobby(), pair(), defaults={"assistant": "helper"}, materials=helper), 2)
    move(0, message="ZEBRA")
    send_chat(second.row.visits.last().seat, "Well?")
    run_due_jobs()
    used = [Budget.objects.get(scope=person.row.scope).used_tokens > 0 for person in (first, second)]
    assert used == [False, True]
    assert "ZEBRA" in str(LLMCall.objects.get().sent)
    withdraw(first.row)
    assert LLMCall.objects.get().sent == {}


@pytest.mark.parametrize("when_gone", ["end", "agent"])
def test_erasing_one_of_a_pair_keeps_the_others_data(when_gone, tmp_path):
    study = published(lobby(), pair(when_gone=when_gone), **COACH)
    first, second = meet(study, 2)
    move(0, message="ZEBRA said"), move(1, message="OKAPI said")
    send_chat(first.row.visits.last().seat, "ZEBRA asked")
    send_chat(second.row.visits.last().seat, "OKAPI asked")
    run_due_jobs()
    withdraw(first.row)
    run_due_jobs()

    stored = whole_database()
    assert "ZEBRA" not in stored
    assert stored.count(str(first.guest.pk)) == 1
    assert [row["message"] for row in exported(study, tmp_path, "moves")][:2] == ["[erased]", "OKAPI said"]
    assert "OKAPI asked" in [row["text"] for row in exported(study, tmp_path, "chat")]
    assert second.open(Session.objects.get().get_absolute_url()).status == 200

    withdraw(second.row)
    assert "OKAPI" not in whole_database()
    assert not (Session.objects.exists() or Group.objects.exists())


def test_a_study_with_a_pair_at_the_desk_can_be_deleted():
    study = published(lobby(), pair())
    meet(study, 2), arrive(study, 1)
    delete_study(study)
    run_timers("")
    assert not (Session.objects.exists() or Group.objects.exists())


def test_bots_pilot_pairs_and_the_odd_one_out_does_not_wait():
    pilot = start_pilot(published(lobby(), pair(rounds=2), **COACH), 3, None)
    run_due_jobs()
    ends = sorted((bot.exit_status, bot.rounds) for bot in pilot_report(pilot).bots)
    assert ends == [("done", 2), ("done", 2), ("unmatched", 0)]


def test_a_pairs_results_are_by_role_in_the_points_that_they_saw():
    study = published(lobby(), pair())
    people = meet(study, 2)
    move(0), move(1, MoveKind.ACCEPT)
    for person in people:
        person.reload()
    estimates = results_of(Selection(study)).estimates
    points = [estimates[f"Points as {seat}"][0].mean for seat in Session.objects.get().seats.all()]
    assert points == pytest.approx([100 * seat.utility for seat in Session.objects.get().seats.all()])
    assert points[0] > points[1]
