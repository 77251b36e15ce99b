"""What happens in a room because time passes: the deadline, silences, and people who are away."""

from datetime import datetime, timedelta

from django.utils import timezone

from mediation.models import Room
from mediation.rooms.actions import schedule
from mediation.rooms.actions.lifecycle import end, give_time_back, locked, remove_person, seats_event
from mediation.scenarios.schema import MEDIATOR
from parley.events.actions import emit
from parley.live.absence import awaited, call_the_roll
from parley.live.actions import add_flag, seat_vacated


def beat(room_id: str, due: datetime) -> datetime | None:
    """Returns when the next is due. Call it in a transaction."""
    room, now = locked(room_id), timezone.now()
    if not room.is_open:
        return _await_the_absent(room, due)
    give_time_back(room)
    roll = call_the_roll(room.seats.filter(is_simulated=False), due, room.setup.replace_after_seconds)
    if now >= room.deadline:
        end(room, Room.End.DEADLINE)
        return _await_the_absent(room, due)
    _break_silence(room, now)
    room.save()
    if roll.went_or_came:
        emit(room.stream_id, [seats_event(room)])
    for seat in roll.gone:
        remove_person(room.pk, seat.party, "left")
    return schedule.next_beat(room)


def _break_silence(room: Room, now: datetime) -> None:
    if (now - max(room.last_turn_at, room.silence_noted_at)).total_seconds() >= room.setup.silence_seconds:
        room.silence_noted_at = now
        schedule.wake(room, MEDIATOR)
        schedule.wake(room, schedule.PARTIES)


def _await_the_absent(room: Room, due: datetime) -> datetime | None:
    """Whoever was away at the end has left, unless they are back within their grace period."""
    people = awaited(room.seats.filter(is_simulated=False))
    if room.setup.replace_after_seconds is None:
        return None
    for seat in call_the_roll(people, due, room.setup.replace_after_seconds).gone:
        people.filter(pk=seat.pk).update(is_away=False)
        add_flag(seat, "left")
        seat_vacated.send(Room, guest_id=seat.guest_id, stream_id=room.stream_id)
    return timezone.now() + timedelta(seconds=schedule.BEAT_SECONDS) if people.exists() else None
