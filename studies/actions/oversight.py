"""What a researcher can do to a participant. Each takes the participant's lock, and is logged."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from negotiation.actions.moves import checked_message, make_move
from negotiation.actions.notices import send_notice
from negotiation.actions.record import flag_session
from negotiation.actions.sessions import extend_deadline
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from parley.commands import Refused
from studies.actions.erasure import withdraw
from studies.actions.exits import leave
from studies.actions.log import log_act, log_act_on
from studies.actions.progress import current_place
from studies.models import Participant
from studies.steps.base import Place
from studies.ways_out import WayOut

MAX_EXTRA_MINUTES = 120


@transaction.atomic
def send_message(participant: Participant, researcher: User, text: str) -> None:
    """It appears at the desk, and on the study's pages."""
    text = checked_message(text).strip()
    if not text:
        raise Refused("invalid", "Write a message first.")
    place = _under_way(participant)
    if seat := place.visit.seat:
        send_notice(seat, text)
    log_act_on(place, researcher, "messaged", text=text)


@transaction.atomic
def extend_time(participant: Participant, researcher: User, minutes: int) -> None:
    """Add to the round's clock. Outside a round, put off their time-out."""
    if not 1 <= minutes <= MAX_EXTRA_MINUTES:
        raise Refused("invalid", f"Add from 1 to {MAX_EXTRA_MINUTES} minutes.")
    place, extra = _under_way(participant), timedelta(minutes=minutes)
    if place.visit.session and place.visit.session.deadline:
        extend_deadline(place.visit.session.pk, extra)
    else:
        place.participant.active_at = (place.participant.active_at or timezone.now()) + extra
        place.participant.save(update_fields=["active_at"])
    log_act_on(place, researcher, "extended_time", minutes=minutes)


@transaction.atomic
def end_session(participant: Participant, researcher: User, session_id: str) -> None:
    """Stop the round that the researcher was looking at. The participant goes on to their next step."""
    place = _under_way(participant)
    session: Session | None = place.visit.session
    if session is None or str(session.pk) != session_id:
        raise Refused("over", "That round is already over.")
    make_move(session.pk, None, Actor.RESEARCHER, session.move_count, Decision(MoveKind.STOP))
    flag_session(session.pk, "stopped", "A researcher ended it.")
    log_act_on(place, researcher, "ended_session")


@transaction.atomic
def remove(participant: Participant, researcher: User) -> None:
    """End their part and free their place, keeping their data."""
    log_act_on(_under_way(participant), researcher, "removed")
    leave(participant, WayOut.REMOVED)


def erase_on_request(participant: Participant, researcher: User) -> None:
    with transaction.atomic():
        if leave(participant, WayOut.WITHDRAWN):
            log_act(participant.study, researcher, "erased", participant=participant.code)
    withdraw(participant)


def _under_way(participant: Participant) -> Place:
    place = current_place(participant)
    if place is None:
        raise Refused("over", f"{participant} has already left the study.")
    return place
