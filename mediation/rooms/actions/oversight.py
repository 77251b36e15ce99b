"""What a researcher does from a room's page."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal

from mediation.models import Room
from mediation.room_setup import MAX_MESSAGE_LENGTH
from mediation.rooms.actions import lifecycle
from mediation.rooms.actions.moves import takes_turns
from parley.commands import Refused
from parley.text import storable

MAX_EXTRA_MINUTES = 120

# With `room`, `researcher`, `kind`, `value` and the `parties` of the people whom it reached.
# It is sent inside the act's transaction, and under the room's lock.
researcher_acted = Signal()


@transaction.atomic
def post_notice(room_id: UUID, researcher: User, text: str) -> None:
    text = storable(text).strip()
    if not 0 < len(text) <= MAX_MESSAGE_LENGTH:
        raise Refused("invalid", f"A notice has from 1 to {MAX_MESSAGE_LENGTH} characters.")
    _announce(_running(room_id), researcher, "posted_notice", text=text)
    lifecycle.post_notice(room_id, text)


@transaction.atomic
def add_time(room_id: UUID, researcher: User, minutes: int) -> None:
    if not 1 <= minutes <= MAX_EXTRA_MINUTES:
        raise Refused("invalid", f"Add from 1 to {MAX_EXTRA_MINUTES} minutes.")
    room = _running(room_id)
    _announce(room, researcher, "extended_time", minutes=minutes)
    lifecycle.extend_deadline(room, timedelta(minutes=minutes))


@transaction.atomic
def remove(room_id: UUID, researcher: User, party: str) -> None:
    room = _running(room_id)
    if party not in _people(room):
        raise Refused("invalid", "No person has that seat now, so nothing was done.")
    _announce(room, researcher, "removed", party)
    lifecycle.remove_person(room_id, party)


@transaction.atomic
def close(room_id: UUID, researcher: User) -> None:
    _announce(_running(room_id), researcher, "ended_room")
    lifecycle.close_room(room_id)


def _running(room_id: UUID) -> Room:
    if not takes_turns(room := lifecycle.locked(room_id)):
        raise Refused("ended", "The room has ended, so nothing was done.")
    return room


def _people(room: Room) -> list[str]:
    return list(room.seats.filter(is_simulated=False).values_list("party", flat=True))


def _announce(room: Room, researcher: User, kind: str, party: str = "", **value: Any) -> None:
    parties = [party] if party else _people(room)
    researcher_acted.send(Room, room=room, researcher=researcher, kind=kind, value=value, parties=parties)
