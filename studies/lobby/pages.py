"""The state of a page on which somebody waits for others."""

import time
from datetime import datetime
from typing import Any
from uuid import UUID

from django.urls import reverse

from parley.events.actions import cursor_of
from studies.lobby.matching import note_waiting
from studies.lobby.models import Seating, Ticket
from studies.models import Visit


def waiting_page(visit: Visit) -> dict[str, Any] | None:
    """For a `LiveState`, whose `go` is set once the wait is over. None if they have not begun to wait."""
    own_page = visit.participant.get_absolute_url()
    if ticket := Ticket.objects.filter(visit=visit).first():
        page = _page(visit, ticket.lobby.stream_id)
        note_waiting(ticket)
        ticket = Ticket.objects.select_related("lobby").get(pk=ticket.pk)
        state = {
            "present": ticket.lobby.present,
            "since": _milliseconds(ticket.joined_at),
            "deadline": _milliseconds(ticket.deadline),
            "go": None if ticket.status == Ticket.Status.WAITING else own_page,
        }
        return page | {"state": state}
    if seating := Seating.objects.filter(visit=visit).first():
        page = _page(visit, seating.meeting.group.stream_id)
        meeting = Seating.objects.select_related("meeting").get(pk=seating.pk).meeting
        place = meeting.session or meeting.room
        go = place.get_absolute_url() if place else own_page if meeting.begun_at else None
        return page | {"state": {"deadline": _milliseconds(meeting.deadline), "go": go}}
    return None


def _page(visit: Visit, stream_id: UUID) -> dict[str, Any]:
    return {
        "cursor": cursor_of(stream_id),
        "now": round(time.time() * 1000),
        "socket": f"/ws/streams/{stream_id}/",
        "refresh": reverse("study_waiting", args=[visit.participant.token]) + f"?at={visit.position}",
    }


def _milliseconds(at: datetime) -> int:
    return round(at.timestamp() * 1000)
