"""Opening and ending a room, and changing who sits in it."""

import secrets
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from mediation import archive
from mediation.catalogue import mediator_named
from mediation.errors import InputError
from mediation.llm import SEEDS
from mediation.models import Room, RoomMessage, RoomSeat
from mediation.rooms import schedule
from mediation.rooms.record import run_of, talk_of
from mediation.rooms.setup import RoomSetup
from mediation.rooms.state import shown_deadline, shown_message, shown_result, shown_seats
from mediation.scenarios.outcome import outcome_of
from parley.events.actions import News, emit
from parley.events.models import EVERYONE, Listener, Stream
from parley.people.models import Ownership
from parley.text import storable

# Both are sent inside the transaction and under the room's lock, so a receiver can queue a job with it.
room_ended = Signal()  # with `room`
seat_lost = Signal()  # with `room`, `party`, `guest_id` and `reason`


@dataclass(frozen=True)
class Occupant:
    """`next_url` is where this guest goes after the room."""

    party: str
    guest_id: UUID
    next_url: str = ""


def locked(room_id: UUID | str) -> Room:
    return Room.objects.select_for_update().defer("judgments").get(pk=room_id)


@transaction.atomic
def open_room(
    setup: RoomSetup, ownership: Ownership, occupants: Sequence[Occupant], seed: int | None = None
) -> Room:
    """The clock starts now. Simulated parties take the other seats."""
    mediator_named(setup.mediator)
    by_party = {occupant.party: occupant for occupant in occupants}
    if strangers := by_party.keys() - setup.party_ids:
        raise InputError(f'"{min(strangers)}" is not a party. Use {", ".join(setup.party_ids)}.')
    if not len(occupants) == len(by_party) == len({occupant.guest_id for occupant in occupants}):
        raise InputError("A guest or a party appears twice. Give each guest a seat of their own.")
    room_id, now = uuid.uuid4(), timezone.now()
    ownership = ownership.below(f"room:{room_id.hex}")
    room = Room.objects.create(
        **vars(ownership),
        id=room_id,
        setup_document=setup.model_dump_json(),
        title=setup.scenario.title,
        seed=secrets.randbelow(SEEDS) if seed is None else seed,
        stream=Stream.objects.create(**vars(ownership)),
        opened_at=now,
        deadline=now + timedelta(seconds=setup.duration_seconds),
        last_turn_at=now,
        silence_noted_at=now,
    )
    for index, party in enumerate(setup.party_ids):
        seat = RoomSeat(room=room, index=index, party=party, seen_at=now, is_simulated=party not in by_party)
        if occupant := by_party.get(party):
            seat.guest_id, seat.next_url = occupant.guest_id, occupant.next_url
            Listener.objects.create(stream=room.stream, guest_id=occupant.guest_id, audience=seat.audience)
        else:
            seat.flag("simulated")
            room.flag("has_simulated_parties")
        seat.save()
    schedule.wake(room, schedule.PARTIES)
    schedule.wake(room, schedule.JUDGE)
    schedule.next_beat(room)
    room.save()
    return room


def end(room: Room, reason: Room.End) -> None:
    """Needs the room's lock."""
    table = talk_of(room).on_the_table
    package, votes = (table.package, table.votes) if table else (None, {})
    # Whoever has not accepted by now has not agreed, so no vote is missing.
    outcome = outcome_of(room.setup.scenario, package if reason == Room.End.AGREEMENT else None, {**votes})
    outcome.package = package
    room.ended_at, room.end_reason, room.outcome = timezone.now(), reason, outcome.model_dump(mode="json")
    [room.run] = archive.store_runs([run_of(room)], room.ownership)
    schedule.wake(room, schedule.JUDGE)
    room.save()
    news = [
        News(seat.audience, "ended", {"set": {"result": shown_result(seat)}}) for seat in room.seats.all()
    ]
    emit(room.stream_id, news)
    room_ended.send(Room, room=room)


@transaction.atomic
def close_room(room_id: UUID) -> None:
    """End it now, with no agreement."""
    if (room := locked(room_id)).is_open:
        end(room, Room.End.CLOSED)


def extend_deadline(room: Room, extra: timedelta) -> None:
    """Needs the room's lock. More time changes the treatment, so it is flagged."""
    room.deadline += extra
    room.flag("time_extended")
    room.save()
    emit(room.stream_id, [News(EVERYONE, "clock", {"set": {"deadline": shown_deadline(room)}})])


@transaction.atomic
def post_notice(room_id: UUID, text: str) -> None:
    """Everyone in the room reads it. It is no turn, so no mediator, simulated party or judge does."""
    if (room := locked(room_id)).is_open:
        notice = RoomMessage.objects.create(room=room, content=storable(text), created_at=timezone.now())
        room.flag("notice_posted")
        room.save()
        shown = shown_message(room.setup.scenario, notice)
        emit(room.stream_id, [News(EVERYONE, "message", {"add": {"messages": shown}})])


@transaction.atomic
def remove_person(room_id: UUID, party: str, reason: str = "removed") -> None:
    """A simulated party takes the seat, and `reason` becomes its flag. With no person left, the room ends."""
    room = locked(room_id)
    seat = room.seats.filter(party=party, is_simulated=False).first()
    if seat is None or not room.is_open:
        return
    seat.is_simulated, seat.is_away, seat.taken_over_after = True, False, room.turn_count
    seat.flag(reason)
    seat.save()
    Listener.objects.filter(stream_id=room.stream_id, audience=seat.audience).delete()
    room.flag("has_simulated_parties")
    room.flag("seat_taken_over")
    emit(room.stream_id, [News(seat.audience, "reload", {}), seats_news(room)])
    seat_lost.send(Room, room=room, party=party, guest_id=seat.guest_id, reason=reason)
    if room.seats.filter(is_simulated=False).exists():
        schedule.wake(room, schedule.PARTIES)
        room.save()
    else:
        end(room, Room.End.ABANDONED)


def seats_news(room: Room) -> News:
    return News(EVERYONE, "seats", {"set": {"seats": shown_seats(room)}})
