"""Finding the seat that a request speaks for."""

from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from negotiation.models import Seat
from parley.people.guests import guest_id_in


def own_seat(request: HttpRequest, session_id: UUID) -> Seat:
    """Someone else's session looks like one that does not exist."""
    guest_id = guest_id_in(request.COOKIES)
    if guest_id is None:
        raise Http404
    return get_object_or_404(Seat.objects.select_related("session"), session_id=session_id, guest_id=guest_id)
