"""A researcher's message to someone at the desk."""

from django.db import transaction

from negotiation.actions.locks import lock_seat
from negotiation.actions.moves import checked_message
from negotiation.actions.record import log_activity
from negotiation.decisions import Actor
from negotiation.models import Seat
from negotiation.state import NOTICE, notice_state
from parley.events.actions import News, emit


@transaction.atomic
def send_notice(seat: Seat, text: str) -> None:
    """Takes the session's lock. The notice stays above the desk until the round ends."""
    seat = lock_seat(seat)
    notice = log_activity(seat, Actor.RESEARCHER, "Researcher", NOTICE, text=checked_message(text))
    emit(seat.session.stream_id, [News(seat.audience, NOTICE, {"add": {"notices": notice_state(notice)}})])
