"""Finding the seat that a request speaks for. Someone else's session looks like one that does not exist."""

from uuid import UUID

from django.http import Http404, HttpRequest

from negotiation.models import Seat, Session
from parley.people.guests import guest_id_in
from parley.statements import first


def own_seat(request: HttpRequest, session_id: UUID) -> Seat:
    seat = own_seat_alone(request, session_id)
    if (session := first(Session, pk=session_id)) is None:
        raise Http404
    seat.session = session
    return seat


def own_seat_alone(request: HttpRequest, session_id: UUID) -> Seat:
    """For a command that reads the session under its lock."""
    if (seat := first(Seat, session=session_id, guest=_guest_id(request))) is None:
        raise Http404
    return seat


def _guest_id(request: HttpRequest) -> UUID:
    guest_id = guest_id_in(request.COOKIES)
    if guest_id is None:
        raise Http404
    return guest_id
