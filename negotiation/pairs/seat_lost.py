"""The page that somebody finds who comes back to the desk too late."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from negotiation.pairs.models import Attendance
from parley.people.guests import guest_id_in


def seat_lost_page(request: HttpRequest, session_id: UUID) -> HttpResponse | None:
    guest_id = guest_id_in(request.COOKIES)
    lost = Attendance.objects.filter(session_id=session_id, is_gone=True)
    if guest_id is None or (attendance := lost.filter(guest_id=guest_id).first()) is None:
        return None
    context = {
        "heading": _("You have left this negotiation"),
        "text": _("You were away for too long, or your part in it was ended."),
        "next_url": attendance.session.seats.get(role=attendance.role).next_url,
    }
    return render(request, "negotiation/pairs/message.html", context)
