"""Noticing that one of a pair is away, and going on without them. Writes take the session's lock."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from negotiation.actions.locks import lock_session
from negotiation.actions.moves import make_move
from negotiation.actions.record import flag_session, log_activity
from negotiation.actions.timers import queue_partner_turn
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Activity, AgentSeat, Move, Seat, Session
from negotiation.pairs.models import Attendance
from negotiation.pairs.rules import PANEL_KEY, rule_of
from negotiation.panels import panels_of
from negotiation.specs import PartnerSpec
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.jobs.actions import enqueue
from parley.jobs.models import Job
from parley.live.absence import (
    AWAY,
    IDLE,
    IDLE_AFTER,
    awaited,
    call_the_roll,
    note_absences,
    note_here,
    was_outage,
)
from parley.live.actions import seat_vacated, stop_listening

TIME_LOST = "time_lost"
ROLL_CALL = "negotiation.pairs.jobs.RollCall"
ROLL_CALL_EVERY = timedelta(seconds=3)


def other_state(seat: Seat) -> dict[str, Any]:
    """What a seat's page knows about the other seat."""
    rule, other = rule_of(seat), seat.session.attendances.filter(role=1 - seat.role).first()
    until = other.seen_at + timedelta(seconds=rule.grace_seconds or 0) if other and other.is_away else None
    return {
        "away_until": round(until.timestamp() * 1000) if until else None,
        "is_agent": rule.discloses_agent and seat.session.setup.seats[1 - seat.role].partner is not None,
    }


def start_roll_calls(session: Session) -> None:
    due = timezone.now() + ROLL_CALL_EVERY
    enqueue(ROLL_CALL, f"roll-call:{session.pk}", session.ownership, {"session": str(session.pk)}, due)


def check_attendance(session_id: UUID | str, due: datetime) -> datetime | None:
    """Returns when to check again. Call it in a transaction."""
    session = lock_session(session_id)
    seats, people = list(session.seats.all()), _people_in(session)
    people = people if session.is_running else awaited(people)
    grace = next(rule_of(seat) for seat in seats if PANEL_KEY in seat.setup.panels).grace_seconds
    roll = call_the_roll(people, due, grace)
    for person in roll.went_or_came:
        log_activity(seats[person.role], Actor.SYSTEM, "Desk", "went_away" if person.is_away else "came_back")
        _tell(seats[1 - person.role])
    for person in roll.gone:
        give_up_seat(session.pk, person.role, f"Away for {grace:g} s.")
    return timezone.now() + ROLL_CALL_EVERY if people.exists() else None


def note_ending(session: Session, seats: list[Seat], move: Move, **_: Any) -> None:
    """Runs with each move. If a pair's round ends with no deal, record who was not there."""
    rules = [rule_of(seat) for seat in seats if PANEL_KEY in seat.setup.panels]
    if (
        session.is_running
        or session.status == Session.Status.AGREED
        or not (rules and rules[0].grace_seconds)
    ):
        return
    roll_calls = Job.objects.filter(scope=session.scope, work=ROLL_CALL, check_at__isnull=False)
    if any(map(was_outage, [move.created_at, *roll_calls.values_list("run_after", flat=True)])):
        if move.kind == MoveKind.TIMEOUT:
            flag_session(session.pk, TIME_LOST, "The site or its workers were down when the time ran out.")
        return
    people = _people_in(session)
    if move.role is not None:
        note_here(people.filter(role=move.role))
    absent = note_absences(people, lambda person: _is_idle(seats[person.role], move))
    for person in absent:
        flag_session(session.pk, f"participant_{person.absence}", f"Role {person.role}, as it ended.")
    if len(absent) == 1 and absent[0].absence == IDLE and _did_nothing(seats[absent[0].role], move):
        give_up_seat(session.pk, absent[0].role, "Did nothing in the whole round.")


def note_return(session_id: UUID, role: int) -> None:
    """Somebody who was away at the end is back within their grace period."""
    awaited(Attendance.objects.filter(session_id=session_id, is_gone=False, role=role)).update(is_away=False)


def was_left_waiting(seat: Seat) -> bool:
    """Whether the person was there as the round ended with no deal, and the other person was not."""
    people = {person.role: person for person in seat.session.attendances.all()}
    own, other = people.get(seat.role), people.get(1 - seat.role)
    if own is None or other is None or seat.session.status == Session.Status.AGREED:
        return False
    return own.absence != AWAY and (other.is_gone or bool(other.absence))


@transaction.atomic
def give_up_seat(session_id: UUID | str, role: int, cause: str) -> None:
    """Apply the session's rule now. With nobody left to play against, no agent steps in.

    After the end, only somebody who was absent then can still lose their seat.
    """
    session = lock_session(session_id)
    people = session.attendances.filter(is_gone=False)
    may_go = people if session.is_running else people.exclude(absence="")
    if not may_go.filter(role=role).update(is_gone=True, is_away=False):
        return
    seat = session.seats.get(role=role)
    stand_in = rule_of(seat).stand_in
    log_activity(seat, Actor.SYSTEM, "Desk", "seat_given_up", cause=cause)
    emit(session.stream_id, [NewEvent(seat.audience, "seat_lost", {})])
    if session.is_running and stand_in and people.exists():
        _hand_over(seat, stand_in)
        flag_session(session.pk, "seat_taken_over", f"Role {role}, after move {session.move_count}. {cause}")
    else:
        # It may have ended already, or its deadline may have come first.
        with suppress(Refused):
            make_move(session.pk, None, Actor.SYSTEM, session.move_count, Decision(MoveKind.STOP))
        flag_session(session.pk, "participant_left", f"Role {role}. {cause}")
    seat_vacated.send(Session, guest_id=seat.guest_id, stream_id=session.stream_id)


def has_given_up(session_id: UUID, role: int) -> bool:
    return Attendance.objects.filter(session_id=session_id, role=role, is_gone=True).exists()


def _people_in(session: Session) -> QuerySet[Attendance]:
    """Those who still have their seat. Whoever has Autopilot playing for them counts as there."""
    people = session.attendances.filter(is_gone=False)
    if session.is_running:
        seats = session.seats.filter(role__in=people.values("role"))
        played = [
            seat.role for seat in seats if any(panel.plays_for(seat) for panel in panels_of(seat).values())
        ]
        note_here(people.filter(role__in=played))
    return people


def _is_idle(seat: Seat, last: Move) -> bool:
    if last.kind != MoveKind.TIMEOUT or not _was_awaited(seat, last):
        return False
    patience = min(IDLE_AFTER, (last.created_at - seat.session.started_at) / 2)
    has_acted = _acts_of(seat).filter(created_at__gt=last.created_at - patience).exists()
    return _kept_waiting(seat, last) >= patience and not has_acted


def _was_awaited(seat: Seat, last: Move) -> bool:
    """In free talk either could have begun, and whoever's offer stands is the one who waits."""
    session, floor = seat.session, seat.session.floor
    if session.setup.is_free_talk and last.number == 1:
        return True
    return seat.role == session.role_to_move and (floor.proposer != seat.role or any(floor.entries))


def _kept_waiting(seat: Seat, last: Move) -> timedelta:
    """From the first move that went unanswered, since somebody who waits may well ask again."""
    unanswered = seat.session.moves.filter(role=1 - seat.role, number__gt=seat.last_move_number).first()
    return last.created_at - unanswered.created_at if unanswered else timedelta(milliseconds=last.response_ms)


def _did_nothing(seat: Seat, last: Move) -> bool:
    had_most_of_the_time = _kept_waiting(seat, last) * 2 > last.created_at - seat.session.started_at
    return had_most_of_the_time and not seat.last_move_number and not _acts_of(seat).exists()


def _acts_of(seat: Seat) -> QuerySet[Activity]:
    return seat.session.activities.filter(role=seat.role, actor__in=[Actor.PERSON, Actor.AUTOPILOT])


def _hand_over(seat: Seat, stand_in: PartnerSpec) -> None:
    session = seat.session
    session.stand_ins[str(seat.role)] = stand_in.model_dump(mode="json")
    session.save(update_fields=["stand_ins"])
    Seat.objects.filter(pk=seat.pk).update(guest=None)
    # An outside agent that drove their Autopilot is not the stand-in.
    AgentSeat.objects.filter(seat=seat).delete()
    stop_listening(session.stream_id, seat.audience)
    session = lock_session(session.pk)
    _tell(session.seats.get(role=1 - seat.role))
    queue_partner_turn(session)


def _tell(seat: Seat) -> None:
    if seat.guest_id:
        emit(
            seat.session.stream_id, [NewEvent(seat.audience, "other", {"set": {"other": other_state(seat)}})]
        )
