"""Bringing a group's members together for a round or a room."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE
from parley.health.outages import OUTAGE
from parley.jobs.actions import enqueue
from parley.live.absence import was_outage
from parley.live.actions import send_notice
from parley.live.models import Notice
from studies.lobby.actions.matching import queue_advance
from studies.lobby.activities import activity_of
from studies.lobby.models import Group, Meeting, Seating, Ticket
from studies.models import Visit


def lock_group(group_id: int) -> Group:
    groups = Group.objects.select_related("lobby__version__study")
    return groups.select_for_update(of=["self"], no_key=True).get(pk=group_id)


def take_seat(ticket: Ticket, visit: Visit, number: int, role: int) -> None:
    """Say that a member is ready. Needs their lock, and takes the group's."""
    assert ticket.group_id is not None
    group = lock_group(ticket.group_id)
    if not group.tickets.filter(pk=ticket.pk, dropped_at=None).exists():
        return
    meeting = group.meetings.filter(number=number).first()
    if meeting is None:
        meeting = Meeting(group=group, number=number, step_name=visit.step)
        _set_deadline(meeting, timezone.now() + timedelta(seconds=meeting.step.options["ready_seconds"]))
    _call_off_countdown(ticket)
    Seating.objects.get_or_create(visit=visit, defaults={"meeting": meeting, "ticket": ticket, "role": role})
    _begin_if_due(meeting)


@transaction.atomic
def check_meeting(meeting: Meeting) -> None:
    """Takes the group's lock."""
    _begin_if_due(lock_group(meeting.group_id).meetings.get(pk=meeting.pk))


def queue_meeting_check(meeting: Meeting, occasion: str, due: datetime | None = None) -> None:
    key, arguments = f"meeting:{meeting.pk}:{occasion}", {"meeting": meeting.pk}
    enqueue("studies.lobby.jobs.CheckMeeting", key, meeting.group.ownership, arguments, due)


def _set_deadline(meeting: Meeting, deadline: datetime) -> None:
    meeting.deadline = deadline
    meeting.save()
    if not meeting.group.lobby.is_for_bots:
        queue_meeting_check(meeting, str(deadline.timestamp()), deadline)
        for late in meeting.group.tickets.filter(dropped_at=None).exclude(seatings__meeting=meeting):
            _call_off_countdown(late)
            text = _("Somebody in your group is ready. To keep your place, press “I am ready” within")
            assert late.participant.guest_id is not None
            send_notice(late.participant.guest_id, late.participant.ownership, text, deadline)


def _call_off_countdown(ticket: Ticket) -> None:
    Notice.objects.filter(scope=ticket.participant.scope, deadline__isnull=False).delete()


def _begin_if_due(meeting: Meeting) -> None:
    if meeting.begun_at:
        return
    group, now = meeting.group, timezone.now()
    members = group.tickets.filter(dropped_at=None).select_related("participant__study")
    seatings = list(meeting.seatings.filter(ticket__dropped_at=None).select_related("visit__participant"))
    if late := list(members.exclude(pk__in=[seating.ticket_id for seating in seatings])):
        if now < meeting.deadline or group.lobby.is_for_bots:
            return
        if was_outage(meeting.deadline):
            # The server was down, so they could not have said that they were ready.
            _set_deadline(meeting, now + 2 * OUTAGE)
            return
        members.filter(pk__in=[ticket.pk for ticket in late]).update(dropped_at=now)
    if len(seatings) == group.people or (seatings and meeting.step.options["when_gone"] == "agent"):
        activity_of(meeting).begin(meeting, seatings)
    meeting.begun_at = now
    meeting.save()
    # The page asks where to go, since that differs from member to member.
    emit(group.stream_id, [NewEvent(EVERYONE, "begun", {})])
    for participant in [*(t.participant for t in late), *(s.visit.participant for s in seatings)]:
        queue_advance(participant, f"meeting:{meeting.pk}")
