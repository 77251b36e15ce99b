"""Rounds whose time ran out through a fault of ours."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from negotiation.actions.record import flag_session
from negotiation.actions.timers import partner_turn_key
from negotiation.models import Session
from negotiation.pairs.actions.absence import TIME_LOST
from negotiation.scripts import seconds_to_answer
from parley.health.outages import INTERRUPTED
from parley.jobs.models import Job

# A program's answer or the clock's own move that is this late was stuck, or its worker was down.
STUCK_AFTER = timedelta(seconds=30)
UNFINISHED = (Session.Status.RUNNING, Session.Status.PARTNER_FAILED, Session.Status.STOPPED)


def flag_lost_time(session: Session, **_: Any) -> None:
    """Runs with each move, since the clock's is stored as made at the deadline, however late it was."""
    if session.scope.startswith("study:") and (cause := _cause(session)):
        flag_session(session.pk, TIME_LOST, cause)


def is_broken_off(session: Session) -> bool:
    """Such a round says nothing about how the two sides negotiate, and is not held against them."""
    return session.status in UNFINISHED or not session.flags.keys().isdisjoint(
        [TIME_LOST, "participant_away", "participant_left"]
    )


def _cause(session: Session) -> str:
    if session.status != Session.Status.TIMED_OUT or session.deadline is None:
        return ""
    if INTERRUPTED in session.flags:
        # They got the time back, but may have given up on a site that was down.
        return "The site was down during the round, and the time ran out."
    if timezone.now() - session.deadline >= STUCK_AFTER:
        return "The site or its workers were down when the time ran out."
    role = session.role_to_move
    partner = session.setup.seats[role].partner
    # In free talk, a partner with nothing to answer is silent, and its job is done.
    is_owed = Job.objects.filter(key=partner_turn_key(session, session.move_count - 1)).exclude(status="done")
    if partner is None or (session.setup.is_free_talk and not is_owed.exists()):
        return ""
    last_offer = session.moves.filter(role__isnull=False).last()
    had = session.deadline - (last_offer.created_at if last_offer else session.started_at)
    if had >= timedelta(seconds=seconds_to_answer(session, role, partner)) + STUCK_AFTER:
        return "The time ran out while the partner's answer was overdue."
    return ""
