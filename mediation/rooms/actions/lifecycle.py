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
from mediation.room_setup import RoomSetup
from mediation.rooms.absence import is_idle
from mediation.rooms.actions import schedule
from mediation.rooms.record import run_of, talk_of
from mediation.rooms.state import shown_deadline, shown_message, shown_result, shown_seats
from mediation.scenarios.outcome import outcome_of
from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE, Listener, Stream
from parley.health.outages import INTERRUPTED, time_owed
from parley.live.absence import note_absences
from parley.live.actions import add_flag, seat_vacated, stop_listening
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
    room = Room.objects.select_for_update().defer("judgments").get(pk=room_id)
    if room.is_open and timezone.now() >= room.deadline:
        give_time_back(room)
    return room


@transaction.atomic
def open_room(
    setup: RoomSetup,
    ownership: Ownership,
    occupants: Sequence[Occupant],
    seed: int | None = None,
    *,
    ends_when_left: bool = False,
) -> Room:
    """The clock starts now. Simulated parties take the other seats."""
    mediator_named(setup.mediator)
    by_party = {occupant.party: occupant for occupant in occupants}
    if strangers := by_party.keys() - setup.party_ids:
        raise InputError(f'"{min(strangers)}" is not a party. Use {", ".join(setup.party_ids)}.')
    if not len(occupants) == len(by_party) == len({occupant.guest_id for occupant in occupants}):
        raise InputError("A guest or a party appears twice. Give each guest a seat of their own.")
    room_id, now, seed = uuid.uuid4(), timezone.now(), secrets.randbelow(SEEDS) if seed is None else seed
    setup = setup.drawn(str(seed))
    ownership = ownership.below(f"room:{room_id.hex}")
    room = Room.objects.create(
        **vars(ownership),
        id=room_id,
        setup_document=setup.model_dump_json(),
        title=setup.scenario.title,
        seed=seed,
        stream=Stream.objects.create(**vars(ownership)),
        ends_when_left=ends_when_left,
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
            seat.flags = ["simulated"]
            add_flag(room, "has_simulated_parties")
        seat.save()
    schedule.wake(room, schedule.PARTIES)
    schedule.wake(room, schedule.JUDGE)
    schedule.start_clock(room)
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
    if reason != Room.End.AGREEMENT and "has_bots" not in room.flags:
        people, now = room.seats.filter(is_simulated=False), room.ended_at
        for absent in note_absences(people, lambda seat: is_idle(seat, table, now)):
            add_flag(room, f"participant_{absent.absence}")
    [room.run] = archive.store_runs([run_of(room)], room.ownership)
    schedule.wake(room, schedule.JUDGE)
    room.save()
    events = [
        NewEvent(seat.audience, "ended", {"set": {"result": shown_result(seat)}}) for seat in room.seats.all()
    ]
    emit(room.stream_id, events)
    room_ended.send(Room, room=room)


@transaction.atomic
def close_room(room_id: UUID) -> None:
    """End it now, with no agreement."""
    if (room := locked(room_id)).is_open:
        end(room, Room.End.CLOSED)


def extend_deadline(room: Room, extra: timedelta) -> None:
    """Needs the room's lock. More time changes the treatment, so it is flagged."""
    _put_off(room, extra, "time_extended")


def give_time_back(room: Room) -> None:
    """Make good what outages took. Needs the room's lock."""
    if owed := time_owed(room.opened_at, room.deadline, room.seconds_given_back):
        room.seconds_given_back += owed.total_seconds()
        _put_off(room, owed, INTERRUPTED)


def _put_off(room: Room, extra: timedelta, flag: str) -> None:
    room.deadline += extra
    add_flag(room, flag)
    room.save()
    emit(room.stream_id, [NewEvent(EVERYONE, "clock", {"set": {"deadline": shown_deadline(room)}})])


@transaction.atomic
def post_notice(room_id: UUID, text: str) -> None:
    """Everyone in the room reads it. It is no turn, so no mediator, simulated party or judge does."""
    if (room := locked(room_id)).is_open:
        notice = RoomMessage.objects.create(room=room, content=storable(text), created_at=timezone.now())
        add_flag(room, "notice_posted")
        shown = shown_message(room.setup.scenario, notice)
        emit(room.stream_id, [NewEvent(EVERYONE, "message", {"add": {"messages": shown}})])


@transaction.atomic
def remove_person(room_id: UUID, party: str, reason: str = "removed") -> None:
    """`reason` becomes the seat's flag. Unless the room then ends, a simulated party takes the seat."""
    room = locked(room_id)
    seat = room.seats.filter(party=party, is_simulated=False).first()
    if seat is None or not room.is_open:
        return
    seat.is_simulated, seat.is_away, seat.taken_over_after = True, False, room.turn_count
    seat.save()
    add_flag(seat, reason)
    stop_listening(room.stream_id, seat.audience)
    emit(room.stream_id, [NewEvent(seat.audience, "reload", {}), seats_event(room)])
    seat_lost.send(Room, room=room, party=party, guest_id=seat.guest_id, reason=reason)
    seat_vacated.send(Room, guest_id=seat.guest_id, stream_id=room.stream_id)
    has_people = room.seats.filter(is_simulated=False).exists()
    if has_people and not room.ends_when_left:
        add_flag(room, "has_simulated_parties")
        add_flag(room, "seat_taken_over")
        schedule.wake(room, schedule.PARTIES)
        room.save()
    else:
        add_flag(room, "participant_left")
        end(room, Room.End.CLOSED if has_people else Room.End.ABANDONED)


def seats_event(room: Room) -> NewEvent:
    return NewEvent(EVERYONE, "seats", {"set": {"seats": shown_seats(room)}})
