"""What happens to a group when a member leaves it, or is erased."""

from typing import Any
from uuid import UUID

from django.utils import timezone

from parley.commands import Refused
from parley.events.models import Listener
from parley.live.actions import stop_listening
from parley.people.models import Guest
from parley.people.scopes import erase_scope
from studies.actions.exits import leave
from studies.actions.progress import current_step
from studies.exit_statuses import PAGES, ExitStatus, Refusal
from studies.lobby.actions.matching import lock_lobby, queue_advance, stop_waiting
from studies.lobby.actions.meetings import lock_group, queue_meeting_check
from studies.lobby.activities import activity_of
from studies.lobby.models import Ticket
from studies.models import Participant


def leave_groups(participant: Participant, **_: Any) -> None:
    """Nobody is kept waiting for somebody who has left the study."""
    for ticket in participant.tickets.filter(status=Ticket.Status.WAITING):
        stop_waiting(ticket)
    if participant.exit_status == ExitStatus.DONE:
        return
    for ticket in participant.tickets.filter(group__isnull=False):
        group = lock_group(ticket.group_id or 0)
        group.tickets.filter(pk=ticket.pk, dropped_at=None).update(dropped_at=timezone.now())
        for meeting in group.meetings.filter(begun_at=None):
            queue_meeting_check(meeting, f"without:{ticket.pk}")
        for seating in ticket.seatings.all():
            if (activity := activity_of(seating.meeting)).venue_of(seating.meeting):
                activity.give_up_seat(seating, f"Left the study: {participant.exit_status}.")


def erase_from_groups(participant: Participant, **_: Any) -> None:
    """What the others did stays. With the last member, all of the group goes."""
    assert participant.guest_id is not None
    tickets = list(participant.tickets.select_related("lobby"))
    if tickets:
        # A job of theirs may be waiting for a session's lock, so the jobs go before it is taken.
        erase_scope(participant.scope)
    for ticket in tickets:
        stop_listening(ticket.lobby.stream_id, ticket.audience)
        if ticket.group_id is None:
            continue
        group = lock_group(ticket.group_id)
        if group.tickets.exclude(pk=ticket.pk).exists():
            Listener.objects.filter(stream_id=group.stream_id, guest_id=participant.guest_id).delete()
            for seating in ticket.seatings.all():
                if (activity := activity_of(seating.meeting)).venue_of(seating.meeting):
                    activity.erase_seat(seating)
            ticket.delete()
        else:
            erase_scope(group.ownership.scope)


def follow_vacated_seat(guest_id: UUID, stream_id: UUID, **_: Any) -> None:
    for member in Participant.objects.filter(guest=guest_id, exit_status="", tickets__group__isnull=False):
        queue_advance(member, f"lost:{stream_id}")


def advance(participant: Participant) -> None:
    """Their group may have gone on without them while they were at an earlier page."""
    if current_step(participant) and participant.tickets.filter(dropped_at__isnull=False).exists():
        leave(participant, ExitStatus.TIMED_OUT)


def lock_for_moving(participant: Participant, guest: Guest, **_: Any) -> None:
    """So that nobody seats the old browser meanwhile. One browser cannot be two members of a group."""
    tickets = list(participant.tickets.all())
    streams = [lock_lobby(pk).stream_id for pk in sorted({ticket.lobby_id for ticket in tickets})]
    streams += [lock_group(ticket.group_id).stream_id for ticket in tickets if ticket.group_id]
    if Listener.objects.filter(stream__in=streams, guest=guest).exists():
        raise Refused(Refusal.TAKEN_PART, str(PAGES[Refusal.TAKEN_PART][1]))
