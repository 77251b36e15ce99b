"""Bringing a group's members together for a round or a room."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from parley.events.actions import News, emit
from parley.events.models import EVERYONE
from parley.jobs.actions import enqueue
from studies.lobby.matching import OUTAGE, queue_advance
from studies.lobby.models import Group, Meeting, Seating, Ticket
from studies.models import Visit

# Sets the meeting's session or room.
Begin = Callable[[Meeting, list[Seating]], None]


def lock_group(group_id: int) -> Group:
    groups = Group.objects.select_related("lobby__version__study")
    return groups.select_for_update(of=["self"], no_key=True).get(pk=group_id)


def take_seat(ticket: Ticket, visit: Visit, number: int, role: int, begin: Begin) -> None:
    """Say that a member is ready. Needs their lock, and takes the group's."""
    assert ticket.group_id is not None
    group = lock_group(ticket.group_id)
    if not group.tickets.filter(pk=ticket.pk, dropped_at=None).exists():
        return
    meeting = group.meetings.filter(number=number).first()
    if meeting is None:
        meeting = Meeting(group=group, number=number, step_name=visit.step)
        _set_deadline(meeting, timezone.now() + timedelta(seconds=meeting.step.options["ready_seconds"]))
    Seating.objects.get_or_create(visit=visit, defaults={"meeting": meeting, "ticket": ticket, "role": role})
    _begin_if_due(meeting, begin)


@transaction.atomic
def check_meeting(meeting: Meeting, begin: Begin) -> None:
    """Takes the group's lock."""
    _begin_if_due(lock_group(meeting.group_id).meetings.get(pk=meeting.pk), begin)


def queue_meeting_check(meeting: Meeting, occasion: str, due: datetime | None = None) -> None:
    key, arguments = f"meeting:{meeting.pk}:{occasion}", {"meeting": meeting.pk}
    enqueue("studies.lobby.jobs.CheckMeeting", key, meeting.group.ownership, arguments, due)


def _set_deadline(meeting: Meeting, deadline: datetime) -> None:
    meeting.deadline = deadline
    meeting.save()
    if not meeting.group.lobby.is_for_bots:
        queue_meeting_check(meeting, str(deadline.timestamp()), deadline)


def _begin_if_due(meeting: Meeting, begin: Begin) -> None:
    if meeting.begun_at:
        return
    group, now = meeting.group, timezone.now()
    members = group.tickets.filter(dropped_at=None).select_related("participant__study")
    seatings = list(meeting.seatings.filter(ticket__dropped_at=None).select_related("visit__participant"))
    if late := list(members.exclude(pk__in=[seating.ticket_id for seating in seatings])):
        if now < meeting.deadline or group.lobby.is_for_bots:
            return
        if now - meeting.deadline > OUTAGE:
            # The server was down, so they could not have said that they were ready.
            _set_deadline(meeting, now + 2 * OUTAGE)
            return
        members.filter(pk__in=[ticket.pk for ticket in late]).update(dropped_at=now)
    if len(seatings) == group.people or (seatings and meeting.step.options["when_gone"] == "agent"):
        begin(meeting, seatings)
    meeting.begun_at = now
    meeting.save()
    # The page asks where to go, since that differs from member to member.
    emit(group.stream_id, [News(EVERYONE, "begun", {})])
    for participant in [*(t.participant for t in late), *(s.visit.participant for s in seatings)]:
        queue_advance(participant, f"meeting:{meeting.pk}")
