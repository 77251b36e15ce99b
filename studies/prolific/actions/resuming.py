"""Carrying on in another browser."""

from mediation.models import RoomSeat
from negotiation.models import Seat, Session
from negotiation.pairs.models import Attendance
from parley.commands import Refused
from parley.events.models import Listener
from parley.people.models import Guest
from studies.actions.locks import lock_participant
from studies.lobby.meetings import lock_group
from studies.lobby.models import Lobby, Meeting
from studies.models import Participant
from studies.ways_out import PAGES, Refusal


def move_to_browser(participant: Participant, guest: Guest) -> Participant:
    """Hand over this study's seats alone: the old browser's cookie would open other studies too.

    Call it in a transaction. It takes the participant's lock, and those of their lobbies and groups.
    """
    participant = lock_participant(participant)
    old = participant.guest_id
    if old in (None, guest.pk):
        return participant
    # So that nobody seats the old browser meanwhile.
    lobbies = Lobby.objects.filter(pk__in=participant.tickets.values("lobby")).order_by("pk")
    streams = [lobby.stream_id for lobby in lobbies.select_for_update(no_key=True)]
    groups = [lock_group(ticket.group_id) for ticket in participant.tickets.all() if ticket.group_id]
    meetings = Meeting.objects.filter(group__in=groups)
    alone = Session.objects.filter(pk__in=participant.visits.values("session"))
    sessions = alone | Session.objects.filter(pk__in=meetings.values("session"))
    streams += [group.stream_id for group in groups]
    streams += sessions.values_list("stream", flat=True)
    streams += meetings.exclude(room=None).values_list("room__stream", flat=True)

    listeners = Listener.objects.filter(stream__in=streams)
    # One browser cannot be two members of a lobby or a group.
    if listeners.filter(guest=guest).exists():
        raise Refused(Refusal.TAKEN_PART, str(PAGES[Refusal.TAKEN_PART][1]))
    listeners.filter(guest=old).update(guest=guest)
    Seat.objects.filter(session__in=sessions, guest=old).update(guest=guest)
    Attendance.objects.filter(session__in=sessions, guest=old).update(guest=guest)
    RoomSeat.objects.filter(room__in=meetings.values("room"), guest=old).update(guest=guest)
    participant.guest = guest
    participant.save(update_fields=["guest"])
    return participant
