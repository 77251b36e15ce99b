"""Rounds whose time ran out through a fault of ours."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from negotiation.actions.record import flag_session
from negotiation.models import Session

TIME_LOST = "time_lost"
# A program's answer or the clock's own move that is this late was stuck, or its worker was down.
STUCK_AFTER = timedelta(seconds=30)
UNFINISHED = (Session.Status.RUNNING, Session.Status.PARTNER_FAILED, Session.Status.STOPPED)


def flag_lost_time(session: Session, **_: Any) -> None:
    """Runs with each move, since the clock's is stored as made at the deadline, however late it was."""
    if session.scope.startswith("study:") and (cause := _cause(session)):
        flag_session(session.pk, TIME_LOST, cause)


def is_broken_off(session: Session) -> bool:
    """Such a round says nothing about how the two sides negotiate, and is not held against them."""
    return session.status in UNFINISHED or TIME_LOST in session.flags


def _cause(session: Session) -> str:
    if session.status != Session.Status.TIMED_OUT or session.deadline is None:
        return ""
    if timezone.now() - session.deadline >= STUCK_AFTER:
        return "The site or its workers were down when the time ran out."
    # The clock's own move has passed the turn on.
    partner = session.setup.seats[1 - session.role_to_move].partner
    last_offer = session.moves.filter(role__isnull=False).last()
    had = session.deadline - (last_offer.created_at if last_offer else session.started_at)
    if partner and had >= timedelta(seconds=partner.delay) + STUCK_AFTER:
        return "The time ran out while the partner's answer was overdue."
    return ""
