"""Finding the seat that a request speaks for. Someone else's session looks like one that does not exist."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from negotiation.models import Seat
from parley.people.guests import guest_id_in


def own_seat(request: HttpRequest, session_id: UUID) -> Seat:
    return get_object_or_404(_own_seats(request, session_id).select_related("session"))


def own_role(request: HttpRequest, session_id: UUID) -> int:
    """For a command that reads the rest under the session's lock."""
    try:
        return _own_seats(request, session_id).values_list("role", flat=True).get()
    except Seat.DoesNotExist:
        raise Http404 from None


def _own_seats(request: HttpRequest, session_id: UUID) -> QuerySet[Seat]:
    guest_id = guest_id_in(request.COOKIES)
    if guest_id is None:
        raise Http404
    return Seat.objects.filter(session_id=session_id, guest_id=guest_id)
