"""What happens in a room because time passes: the deadline, silences, and people who are away."""

from datetime import datetime, timedelta

from django.utils import timezone

from mediation.models import Room
from mediation.rooms import schedule
from mediation.rooms.lifecycle import end, locked, remove_person, seats_news
from mediation.scenarios.schema import MEDIATOR
from parley.events.actions import emit
from parley.jobs.work import Work
from parley.people import presence

AWAY_AFTER = timedelta(seconds=15)
# A beat this late means that the server was down, and nobody's absence is their own fault.
OUTAGE = timedelta(seconds=15)


class Beat(Work):
    # Each beat queues the next, so one that gave up would leave the room open for ever.
    max_attempts = 10_000

    def run(self) -> None:
        with self.claim.finishing():
            room, now = locked(self.arguments["room"]), timezone.now()
            if not room.is_open:
                return
            if now - self.claim.job.run_after > OUTAGE:
                room.flag("interrupted")
                room.seats.filter(is_away=False).update(seen_at=now)
            if now >= room.deadline:
                end(room, Room.End.DEADLINE)
                return
            _break_silence(room, now)
            gone = _call_the_roll(room, now)
            schedule.next_beat(room)
            room.save()
            for party in gone:
                remove_person(room.pk, party, "left")


def _break_silence(room: Room, now: datetime) -> None:
    if (now - max(room.last_turn_at, room.silence_noted_at)).total_seconds() >= room.setup.silence_seconds:
        room.silence_noted_at = now
        schedule.wake(room, MEDIATOR)
        schedule.wake(room, schedule.PARTIES)


def _call_the_roll(room: Room, now: datetime) -> list[str]:
    """Note who is away, and return the parties of those who have been away too long."""
    people = room.seats.filter(is_simulated=False)
    present = presence.connected(seat.guest_id for seat in people if seat.guest_id)
    people.filter(guest_id__in=present).update(seen_at=now)
    went = people.filter(is_away=False, seen_at__lt=now - AWAY_AFTER).update(is_away=True)
    came = people.filter(is_away=True, seen_at__gte=now - AWAY_AFTER).update(is_away=False)
    if went or came:
        emit(room.stream_id, [seats_news(room)])
    if (patience := room.setup.replace_after_seconds) is None:
        return []
    return list(people.filter(seen_at__lt=now - timedelta(seconds=patience)).values_list("party", flat=True))
