"""What happens to a group when a member leaves it, or is erased. These are receivers of signals."""

from typing import Any

from django.utils import timezone

from mediation.rooms import api as rooms
from negotiation.models import Session
from negotiation.pairs.absence import give_up_seat
from negotiation.pairs.erasure import erase_seat
from parley.events.models import Listener
from parley.jobs.actions import enqueue
from parley.people.scopes import erase_scope
from studies.lobby.matching import queue_advance, stop_waiting
from studies.lobby.meetings import lock_group, queue_meeting_check
from studies.lobby.models import Seating, Ticket
from studies.models import Participant
from studies.ways_out import WayOut
from support_agent.models import Assistant


def leave_groups(participant: Participant, **_: Any) -> None:
    """Nobody is kept waiting for somebody who has left the study."""
    for ticket in participant.tickets.filter(status=Ticket.Status.WAITING):
        stop_waiting(ticket)
    if participant.way_out == WayOut.DONE:
        return
    for ticket in participant.tickets.filter(group__isnull=False):
        group = lock_group(ticket.group_id or 0)
        group.tickets.filter(pk=ticket.pk, dropped_at=None).update(dropped_at=timezone.now())
        for meeting in group.meetings.filter(begun_at=None):
            queue_meeting_check(meeting, f"without:{ticket.pk}")
        for seating in ticket.seatings.all():
            meeting = seating.meeting
            if meeting.session_id:
                give_up_seat(meeting.session_id, seating.role, f"Left the study: {participant.way_out}.")
            elif meeting.room:
                rooms.remove_person(meeting.room.pk, meeting.room.setup.party_ids[seating.role])


def erase_from_groups(participant: Participant, **_: Any) -> None:
    """What the others did stays. With the last member, all of the group goes."""
    assert participant.guest_id is not None
    tickets = list(participant.tickets.select_related("lobby"))
    if tickets:
        # A job of theirs may be waiting for a session's lock, so the jobs go before it is taken.
        erase_scope(participant.scope)
    for ticket in tickets:
        Listener.objects.filter(stream_id=ticket.lobby.stream_id, audience=ticket.audience).delete()
        if ticket.group_id is None:
            continue
        group = lock_group(ticket.group_id)
        if group.tickets.exclude(pk=ticket.pk).exists():
            Listener.objects.filter(stream_id=group.stream_id, guest_id=participant.guest_id).delete()
            for seating in ticket.seatings.all():
                _erase_part(seating)
            ticket.delete()
        else:
            erase_scope(group.ownership.scope)


def follow_lost_desk_seat(session: Session, role: int, **_: Any) -> None:
    for seating in Seating.objects.filter(meeting__session=session, role=role):
        queue_advance(seating.visit.participant, f"lost:{seating.pk}")


def follow_lost_room_seat(room: rooms.Room, party: str, **_: Any) -> None:
    for seating in Seating.objects.filter(meeting__room=room, role=room.setup.party_ids.index(party)):
        queue_advance(seating.visit.participant, f"lost:{seating.pk}")
        if seating.meeting.step.options["when_gone"] == "end":
            enqueue(
                "studies.lobby.jobs.CloseRoom", f"close:{room.pk}", room.ownership, {"room": str(room.pk)}
            )


def _erase_part(seating: Seating) -> None:
    meeting = seating.meeting
    if meeting.session_id:
        erase_seat(meeting.session_id, seating.role)
        # What the other's assistant remembers for its next prompt quotes them. The chat is kept apart.
        Assistant.objects.filter(seat__session=meeting.session_id).update(messages=[])
    elif meeting.room:
        rooms.erase_words(meeting.room.pk, meeting.room.setup.party_ids[seating.role])
