"""What rooms and groups add to a study's results."""

from collections.abc import Iterator

from studies.design.conditions import Levels
from studies.exports.rooms import Part, parts_in
from studies.exports.selection import Batch
from studies.lobby.models import Ticket

ROOM_AGREEMENT = "Rooms: agreement rate"
ROOM_MEASURES = {
    ROOM_AGREEMENT: lambda part: part.seat.agreement,
    "Rooms: efficiency": lambda part: part.observation.get("values", {}).get("efficiency"),
    "Rooms: consensus change": lambda part: part.observation.get("values", {}).get("cc"),
    "Rooms: final consensus": lambda part: part.observation.get("values", {}).get("final_consensus"),
}


class Units:
    """What counts once in an interval. A group's members sway each other, so they are one unit."""

    def __init__(self, batch: Batch) -> None:
        tickets = Ticket.objects.filter(participant__in=batch.participants, group__isnull=False)
        self.joined = list(tickets.values_list("participant", "visit__position", "group"))

    def at(self, participant: int, position: int) -> str:
        groups = [group for person, since, group in self.joined if person == participant and since < position]
        return f"group:{groups[-1]}" if groups else f"participant:{participant}"


def room_values(batch: Batch) -> Iterator[tuple[str, Levels, str, float | None]]:
    """Each measure of each room that ran to its end, with the levels and the unit."""
    for row in parts_in(batch):
        part: Part = row.subject
        if part.result and not part.result.is_broken_off:
            levels, unit = part.seating.visit.levels, f"group:{part.seating.meeting.group_id}"
            party = part.room.setup.scenario.parties[part.seating.role].name
            yield f"Rooms: points as {party}", levels, unit, part.seat.points if part.seat else None
            for measure, read in ROOM_MEASURES.items():
                yield measure, levels, unit, read(part)
