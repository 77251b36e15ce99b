"""Noticing that one of a pair is away, and going on without them. Writes take the session's lock."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from negotiation.actions.locks import lock_session
from negotiation.actions.moves import make_move
from negotiation.actions.record import flag_session, log_activity
from negotiation.actions.timers import queue_partner_turn
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat, Session
from negotiation.pairs.models import Attendance
from negotiation.pairs.rules import rule_of
from negotiation.specs import PartnerSpec
from parley.commands import Refused
from parley.events.actions import News, emit
from parley.events.models import Listener
from parley.jobs.actions import enqueue
from parley.people import presence

ROLL_CALL_EVERY = timedelta(seconds=3)
# Longer than a reload, and than the pause between two signs of life from a page with no socket.
AWAY_AFTER = timedelta(seconds=8)
# A roll call this late means that the server was down, and nobody's absence is their own fault.
OUTAGE = timedelta(seconds=15)

# With `session` and `role`, under the session's lock. A receiver only queues jobs.
seat_given_up = Signal()


def other_state(seat: Seat) -> dict[str, Any]:
    """What a seat's page knows about the other seat."""
    rule, other = rule_of(seat), seat.session.attendances.filter(role=1 - seat.role).first()
    until = other.away_until if other else None
    return {
        "away_until": round(until.timestamp() * 1000) if until else None,
        "is_agent": rule.discloses_agent and seat.session.setup.seats[1 - seat.role].partner is not None,
    }


def queue_roll_call(session: Session, number: int) -> None:
    key, arguments = f"roll-call:{session.pk}:{number}", {"session": str(session.pk), "number": number}
    due = timezone.now() + ROLL_CALL_EVERY
    enqueue("negotiation.pairs.jobs.RollCall", key, session.ownership, arguments, due)


def note_here(seat: Seat) -> None:
    Attendance.objects.filter(session_id=seat.session_id, role=seat.role).update(seen_at=timezone.now())


@transaction.atomic
def call_the_roll(session_id: UUID | str, number: int, was_due: datetime) -> None:
    session, now = lock_session(session_id), timezone.now()
    if not session.is_running:
        return
    seats, people = list(session.seats.all()), session.attendances.filter(is_gone=False)
    if now - was_due > OUTAGE:
        people.update(seen_at=now)
    connected = presence.connected(seat.guest_id for seat in seats if seat.guest_id)
    people.filter(guest__in=connected).update(seen_at=now)
    overdue = []
    for person in people.all():
        seat = seats[person.role]
        if (grace := rule_of(seat).grace_seconds) is None:
            continue
        until = person.seen_at + timedelta(seconds=grace) if now - person.seen_at > AWAY_AFTER else None
        if until != person.away_until:
            people.filter(pk=person.pk).update(away_until=until)
            log_activity(seat, Actor.SYSTEM, "Desk", "went_away" if until else "came_back")
            _tell(seats[1 - person.role])
        if until and until <= now:
            overdue.append((person.role, f"Away for {grace:g} s."))
    queue_roll_call(session, number + 1)
    for role, cause in overdue:
        give_up_seat(session.pk, role, cause)


@transaction.atomic
def give_up_seat(session_id: UUID | str, role: int, cause: str) -> None:
    """Apply the session's rule now. With nobody left to play against, no agent steps in."""
    session = lock_session(session_id)
    people = session.attendances.filter(is_gone=False)
    if not session.is_running or not people.filter(role=role).update(is_gone=True, away_until=None):
        return
    seat = session.seats.get(role=role)
    stand_in = rule_of(seat).stand_in
    log_activity(seat, Actor.SYSTEM, "Desk", "seat_given_up", cause=cause)
    emit(session.stream_id, [News(seat.audience, "seat_lost", {})])
    if stand_in and people.exists():
        _hand_over(seat, stand_in)
        flag_session(session.pk, "seat_taken_over", f"Role {role}, after move {session.move_count}. {cause}")
    else:
        # The deadline may have come first.
        with suppress(Refused):
            make_move(session.pk, None, Actor.RESEARCHER, session.move_count, Decision(MoveKind.STOP))
            flag_session(session.pk, "participant_left", f"Role {role}. {cause}")
    seat_given_up.send(Session, session=session, role=role)


def has_given_up(session_id: UUID, role: int) -> bool:
    return Attendance.objects.filter(session_id=session_id, role=role, is_gone=True).exists()


def _hand_over(seat: Seat, stand_in: PartnerSpec) -> None:
    """The rest of the seat's setup stays, as the record of the person's treatment."""
    session = seat.session
    session.frozen_setup["seats"][seat.role]["partner"] = stand_in.model_dump(mode="json")
    session.save(update_fields=["frozen_setup"])
    Seat.objects.filter(pk=seat.pk).update(guest=None)
    Listener.objects.filter(stream_id=session.stream_id, audience=seat.audience).delete()
    session = lock_session(session.pk)
    _tell(session.seats.get(role=1 - seat.role))
    queue_partner_turn(session)


def _tell(seat: Seat) -> None:
    if seat.guest_id:
        emit(seat.session.stream_id, [News(seat.audience, "other", {"set": {"other": other_state(seat)}})])
