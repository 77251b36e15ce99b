"""Erasing one person from a session that another shared."""

from uuid import UUID

from django.db import transaction

from negotiation.actions.locks import lock_session
from negotiation.actions.record import flag_session
from negotiation.models import Seat, Session
from negotiation.pairs.actions.absence import give_up_seat
from parley.events.models import Event
from parley.live.actions import ERASED, erase_from_events, stop_listening
from parley.llm.models import LLMCall
from parley.people.scopes import within

WORDS_ERASED = "words_erased"


@transaction.atomic
def erase_seat(session_id: UUID, role: int) -> None:
    """Their offers and utility stay, unnamed, since the other's result rests on them.

    Takes the session's lock, so erase the jobs in the seat's own scope first.
    """
    give_up_seat(session_id, role, "Erased.")
    session = lock_session(session_id)
    seat = session.seats.get(role=role)
    Event.objects.filter(stream_id=session.stream_id, audience=seat.audience).delete()
    stop_listening(session.stream_id, seat.audience)
    session.activities.filter(role=role).delete()
    session.attendances.filter(role=role).update(guest=None)
    _erase_messages(session, role)
    # Every panel's rows go with the seat.
    seat.delete()
    Seat.objects.create(
        session=session, role=role, utility=seat.utility, discounted_utility=seat.discounted_utility
    )
    flag_session(session.pk, WORDS_ERASED, f"Role {role}.")


def _erase_messages(session: Session, role: int) -> None:
    spoken = session.moves.filter(role=role).exclude(message="")
    numbers = set(spoken.values_list("number", flat=True))
    spoken.update(message=ERASED)
    erase_from_events(session.stream_id, "move", "message", lambda move: move["id"] in numbers)
    if numbers:
        # The other seat's assistant, and a stand-in, were sent those messages.
        calls = within(session.scope) | within(session.seats.get(role=1 - role).ownership.scope)
        LLMCall.objects.filter(calls).update(sent={})
