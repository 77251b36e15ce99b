"""The page that somebody finds who comes back to the desk too late."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from negotiation.pairs.actions.absence import note_return
from negotiation.pairs.models import Attendance
from parley.people.guests import guest_id_in


def seat_lost_page(request: HttpRequest, session_id: UUID) -> HttpResponse | None:
    guest_id = guest_id_in(request.COOKIES)
    attendance = (
        Attendance.objects.filter(session_id=session_id, guest_id=guest_id).first() if guest_id else None
    )
    if attendance is None:
        return None
    if not attendance.is_gone:
        note_return(session_id, role=attendance.role)
        return None
    context = {
        "heading": _("You have left this negotiation"),
        "text": _("You were away or inactive for too long, or your part in it was ended."),
        "next_url": attendance.session.seats.get(role=attendance.role).next_url,
    }
    return render(request, "negotiation/pairs/message.html", context)
