"""Putting off a session's deadline. Either cause changes the treatment, so each is flagged."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from negotiation.actions.locks import lock_session, require_running
from negotiation.actions.timers import queue_deadline
from negotiation.models import Session
from negotiation.state import round_state
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.health.outages import INTERRUPTED, time_owed
from parley.jobs.actions import enqueue
from parley.live.actions import add_flag


@transaction.atomic
def extend_deadline(session_id: UUID, extra: timedelta) -> None:
    """Takes the session's lock."""
    session = lock_session(session_id)
    require_running(session)
    if session.deadline is None:
        raise Refused("invalid", "This session has no time limit to extend.")
    add_flag(session, "time_extended", f"First by {extra.total_seconds():g} s.")
    _set_deadline(session, session.deadline + extra)


def give_time_back(session: Session) -> None:
    """Make good what outages took. Needs the session's lock."""
    if not (session.is_running and session.deadline):
        return
    if owed := time_owed(session.started_at, session.deadline, session.seconds_given_back):
        session.seconds_given_back += owed.total_seconds()
        session.turn_started_at = min(timezone.now(), session.turn_started_at + owed)
        add_flag(session, INTERRUPTED, f"First for {owed.total_seconds():.0f} s, which were given back.")
        _set_deadline(session, session.deadline + owed)


def is_out_of_time(session: Session) -> bool:
    """Needs the session's lock."""
    if session.is_overdue(timezone.now()):
        give_time_back(session)
    return session.is_overdue(timezone.now())


def queue_clock_checks(**_: Any) -> None:
    """After an outage, so that pages show the new deadline at once."""
    now = timezone.now().timestamp()
    for session in Session.objects.filter(status=Session.Status.RUNNING, deadline__isnull=False):
        key, arguments = f"outage:{session.pk}:{now}", {"session": str(session.pk)}
        enqueue("negotiation.jobs.Deadline", key, session.ownership, arguments)


def _set_deadline(session: Session, deadline: datetime) -> None:
    session.deadline = deadline
    session.save(update_fields=["deadline", "seconds_given_back", "turn_started_at"])
    queue_deadline(session)
    seats = [seat for seat in session.seats.all() if seat.guest_id]
    emit(
        session.stream_id, [NewEvent(s.audience, "clock", {"set": {"round": round_state(s)}}) for s in seats]
    )
