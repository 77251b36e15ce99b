"""Finding the seat that a request speaks for. Someone else's session looks like one that does not exist."""

from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from negotiation.models import Seat
from parley.people.guests import guest_id_in
from parley.statements import first


def own_seat(request: HttpRequest, session_id: UUID) -> Seat:
    seats = Seat.objects.select_related("session")
    return get_object_or_404(seats, session=session_id, guest=_guest_id(request))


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
