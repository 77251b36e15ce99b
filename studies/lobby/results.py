"""What each participant got out of their rooms."""

from dataclasses import dataclass

from mediation.rooms.api import Room, SeatResult, results
from studies.lobby.models import Seating
from studies.lobby.options import ROOM
from studies.models import Participant, Visit

__all__ = ["RoomResult", "room_results"]


@dataclass(frozen=True)
class RoomResult:
    visit: Visit
    # None if the room was called off.
    seat: SeatResult | None

    @property
    def is_broken_off(self) -> bool:
        """It ended through no doing of the parties, and must not be held against them."""
        if self.seat is None or self.seat.end_reason in (Room.End.CLOSED, Room.End.ABANDONED):
            return True
        return "participant_away" in self.seat.flags

    @property
    def gain(self) -> float | None:
        """From 0 at the walk-away value to 1 at the best package. A deal below the walk-away is negative."""
        seat = self.seat
        if seat is None or self.is_broken_off or seat.best_points <= seat.walk_away:
            return None
        return (seat.points - seat.walk_away) / (seat.best_points - seat.walk_away)


def result_of(seating: Seating) -> RoomResult | None:
    """None until it has ended."""
    room = seating.meeting.room
    if room is None:
        return RoomResult(seating.visit, None) if seating.meeting.begun_at else None
    seat = results(room.pk).get(room.setup.party_ids[seating.role])
    return RoomResult(seating.visit, seat) if seat else None


def room_seatings(participant: Participant) -> list[Seating]:
    steps = [step.name for step in participant.design.steps if step.kind == ROOM]
    if not steps:
        return []
    seatings = Seating.objects.filter(visit__participant=participant, visit__step__in=steps)
    return list(seatings.select_related("visit", "meeting__room").order_by("visit__position"))


def room_results(participant: Participant) -> list[RoomResult]:
    """In the order played. A room that is still open is left out."""
    return list(filter(None, map(result_of, room_seatings(participant))))
