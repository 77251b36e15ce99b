"""What a researcher can do to a participant. Each takes the participant's lock, and is logged."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction

from negotiation.actions.clock import extend_deadline
from negotiation.actions.moves import checked_message, make_move
from negotiation.actions.record import flag_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from parley.commands import Refused
from parley.live.actions import send_notice
from studies.actions.erasure import withdraw
from studies.actions.exits import leave
from studies.actions.log import log_act, log_act_on
from studies.actions.progress import current_step
from studies.actions.timeouts import last_active, time_out_after
from studies.exit_statuses import ExitStatus
from studies.models import Participant
from studies.step_kind import CurrentStep

MAX_EXTRA_MINUTES = 120


@transaction.atomic
def send_message(participant: Participant, researcher: User, text: str) -> None:
    """It stands on whatever page they have open, until they have read it."""
    text = checked_message(text).strip()
    if not text:
        raise Refused("invalid", "Write a message first.")
    current = _under_way(participant)
    assert current.participant.guest_id is not None
    send_notice(current.participant.guest_id, current.participant.ownership, text)
    log_act_on(current, researcher, "messaged", text=text)


@transaction.atomic
def extend_time(participant: Participant, researcher: User, minutes: int) -> None:
    """Add to the round's clock. Outside a round, put off their time-out."""
    if not 1 <= minutes <= MAX_EXTRA_MINUTES:
        raise Refused("invalid", f"Add from 1 to {MAX_EXTRA_MINUTES} minutes.")
    current, extra = _under_way(participant), timedelta(minutes=minutes)
    if current.visit.session and current.visit.session.deadline:
        extend_deadline(current.visit.session.pk, extra)
    else:
        current.participant.kept_until = time_out_after(current.participant, last_active(current)) + extra
        current.participant.save(update_fields=["kept_until"])
    log_act_on(current, researcher, "extended_time", minutes=minutes)


@transaction.atomic
def end_session(participant: Participant, researcher: User, session_id: str) -> None:
    """Stop the round that the researcher was looking at. The participant goes on to their next step."""
    current = _under_way(participant)
    session: Session | None = current.visit.session
    if session is None or str(session.pk) != session_id:
        raise Refused("over", "That round is already over.")
    make_move(session.pk, None, Actor.RESEARCHER, session.move_count, Decision(MoveKind.STOP))
    flag_session(session.pk, "stopped", "A researcher ended it.")
    log_act_on(current, researcher, "ended_session")


@transaction.atomic
def remove(participant: Participant, researcher: User) -> None:
    """End their part and free their place, keeping their data."""
    log_act_on(_under_way(participant), researcher, "removed")
    leave(participant, ExitStatus.REMOVED)


def erase_on_request(participant: Participant, researcher: User) -> None:
    with transaction.atomic():
        if leave(participant, ExitStatus.WITHDRAWN):
            log_act(participant.study, researcher, "erased", participant=participant.code)
    withdraw(participant)


def _under_way(participant: Participant) -> CurrentStep:
    current = current_step(participant)
    if current is None:
        raise Refused("over", f"{participant} has already left the study.")
    return current
