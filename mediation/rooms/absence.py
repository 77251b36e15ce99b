"""Who kept whom waiting in a room."""

from datetime import datetime

from django.db.models import Max

from mediation.conversation import Proposal
from mediation.models import Room, RoomSeat
from parley.live.absence import AWAY, IDLE, IDLE_AFTER


def is_idle(seat: RoomSeat, table: Proposal | None, now: datetime) -> bool:
    """They left another person unanswered, and owe a vote or were silent for a quarter of the time."""
    room = seat.room
    since = last_turns(room).get(seat.party, room.opened_at)
    people = room.seats.filter(is_simulated=False).values("party")
    unanswered = room.messages.filter(
        speaker__in=people, created_at__gt=since, created_at__lte=now - IDLE_AFTER
    )
    owes_vote = table is not None and not table.is_refused and seat.party not in table.votes
    return unanswered.exists() and (owes_vote or now - since > (now - room.opened_at) / 4)


def was_left_waiting(seat: RoomSeat) -> bool:
    """Whether they were there as it ended with no deal, and another person had gone, or fell silent first."""
    room = seat.room
    if room.end_reason in ("", Room.End.AGREEMENT) or seat.is_simulated or seat.absence == AWAY:
        return False
    spoke = last_turns(room)
    return any(
        other.taken_over_after is not None
        or other.absence == AWAY
        or (
            other.absence == IDLE
            and spoke.get(other.party, room.opened_at) < spoke.get(seat.party, room.opened_at)
        )
        for other in room.seats.all()
    )


def last_turns(room: Room) -> dict[str, datetime]:
    return dict(room.messages.order_by().values_list("speaker").annotate(Max("created_at")))
