"""The state of a page on which somebody waits for others."""

from datetime import datetime
from typing import Any

from django.urls import reverse

from parley.events.actions import live_page
from parley.live.absence import note_here
from studies.lobby.activities import activity_of
from studies.lobby.models import Seating, Ticket
from studies.models import Visit


def waiting_page(visit: Visit) -> dict[str, Any] | None:
    """For a `LiveState`, whose `go` is set once the wait is over. None if they have not begun to wait."""
    refresh = reverse("study_waiting", args=[visit.participant.token]) + f"?at={visit.position}"
    if ticket := Ticket.objects.filter(visit=visit).first():
        note_here(Ticket.objects.filter(pk=ticket.pk, status=Ticket.Status.WAITING))
        return live_page(ticket.lobby.stream_id, refresh, lambda: _in_lobby(visit))
    if seating := Seating.objects.filter(visit=visit).first():
        return live_page(seating.meeting.group.stream_id, refresh, lambda: _ready(visit))
    return None


def _in_lobby(visit: Visit) -> dict[str, Any]:
    ticket = Ticket.objects.select_related("lobby").get(visit=visit)
    return {
        "present": ticket.lobby.present,
        "since": _milliseconds(ticket.joined_at),
        "deadline": _milliseconds(ticket.deadline),
        "go": None if ticket.status == Ticket.Status.WAITING else visit.participant.get_absolute_url(),
    }


def _ready(visit: Visit) -> dict[str, Any]:
    meeting = Seating.objects.select_related("meeting").get(visit=visit).meeting
    onward = meeting.begun_at and (activity_of(meeting).venue_of(meeting) or visit.participant)
    return {"deadline": _milliseconds(meeting.deadline), "go": onward and onward.get_absolute_url()}


def _milliseconds(at: datetime) -> int:
    return round(at.timestamp() * 1000)
