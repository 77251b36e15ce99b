from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mediation.comparison.measures import MEASURES
from mediation.llm import RULE_BASED
from mediation.models import RoomSeat
from mediation.rooms.api import Room, SeatResult
from mediation.runs.record import RecordedTurn
from studies.exports.bargaining import draw_columns
from studies.exports.selection import Batch, Selection
from studies.exports.tables import Column, ColumnType, Row, Table, factor_columns
from studies.lobby.models import Seating
from studies.lobby.results import RoomResult, result_of, room_seatings


@dataclass
class Part:
    """One participant's part in a room."""

    seating: Seating
    room: Room

    @property
    def party(self) -> str:
        return self.room.setup.party_ids[self.seating.role]

    @cached_property
    def seats(self) -> dict[str, RoomSeat]:
        return {seat.party: seat for seat in self.room.seats.all()}

    @cached_property
    def result(self) -> RoomResult | None:
        return result_of(self.seating)

    @property
    def seat(self) -> SeatResult | None:
        return self.result.seat if self.result else None

    @cached_property
    def observation(self) -> dict[str, Any]:
        """By the room's own judge, which is the one that was shown live."""
        if self.room.run is None:
            return {}
        model, observations = self.room.setup.judge_model, self.room.run.observations
        return observations.get(model.endpoint.model if model else RULE_BASED, {})

    @property
    def latency_seconds(self) -> float | None:
        """A run's stored row has the latency in turns only."""
        if self.room.run is None or self.observation.get("values", {}).get("rl") is None:
            return None
        return self.room.run.read().metrics_by(self.observation["judge"]).rl_seconds

    @property
    def seconds(self) -> float | None:
        return (self.room.ended_at - self.room.opened_at).total_seconds() if self.room.ended_at else None


class Said(NamedTuple):
    part: Part
    turn: RecordedTurn

    @property
    def actor(self) -> str:
        if self.turn.is_mediator:
            return "mediator"
        return (
            "simulated" if self.part.seats[self.turn.speaker].was_simulated_at(self.turn.number) else "person"
        )


def parts_in(batch: Batch) -> Iterator[Row]:
    for participant in batch.participants:
        for seating in room_seatings(participant):
            if seating.meeting.room:
                yield Row(participant, Part(seating, seating.meeting.room), seating.visit)


def _of_seat(name: str, type: ColumnType, description: str, field: str = "") -> Column:
    return Column(name, type, description, lambda part: getattr(part.seat, field or name, None))


def _measure(name: str) -> Column:
    description = f"The room's {MEASURES[name].label}. {MEASURES[name].meaning}"
    return Column(f"room_{name}", "number", description, lambda p: p.observation.get("values", {}).get(name))


SETTINGS = [
    Column("step", "text", "The step's name.", "seating.visit.step"),
    Column("scenario", "text", "The scenario's slug.", "room.setup.scenario.slug"),
    *draw_columns(lambda part: part.room.setup.draw),
    Column("mediator", "text", "The kind of mediator, or none.", "room.setup.mediator"),
    Column("party", "text", "The participant's party."),
    Column(
        "simulated_parties",
        "integer",
        "Seats that were not a person's by the end: by design, to fill the group, or to replace somebody.",
        lambda part: sum(
            seat.is_simulated and (seat.taken_over_after is None or "seat_taken_over" in part.room.flags)
            for seat in part.seats.values()
        ),
    ),
]

RESULTS = [
    Column("started_at", "time", "When the clock started.", "room.opened_at"),
    Column("ended_at", "time", "When the room ended.", "room.ended_at"),
    Column("seconds", "number", "From started_at to ended_at."),
    _of_seat("end_reason", "text", f"One of: {', '.join(Room.End.values)}."),
    _of_seat("agreed", "boolean", "Whether there was a deal.", "agreement"),
    _of_seat("agreement", "json", "The deal: an option for each topic.", "package"),
    _of_seat("points", "number", "What the participant's seat got. Without a deal, the walk-away value."),
    _of_seat("walk_away", "number", "What it gets without a deal."),
    _of_seat("best_points", "number", "What its best package gives."),
    Column(
        "gain",
        "number",
        "points, from 0 at walk_away to 1 at best_points. Empty if the room was closed or abandoned.",
        lambda part: part.result and part.result.gain,
    ),
    _of_seat("absence", "text", "With no deal: away or idle, if the participant was at the end."),
    _of_seat("was_left_waiting", "boolean", "With no deal: whether another person had gone, or was absent."),
    _of_seat("own_turns", "integer", "Turns from the participant's seat.", "turns"),
    Column("turns", "integer", "Turns by anyone.", "room.turn_count"),
    Column("run", "integer", "The room's run in the admin, with its transcript.", "room.run_id"),
    Column("judge", "text", "Who judged the room_ measures.", lambda part: part.observation.get("judge")),
    *(_measure(name) for name in MEASURES if name != "agreement"),
    Column("room_rl_seconds", "number", "room_rl in seconds, by the server's clock.", "latency_seconds"),
    _of_seat("flags", "json", "The room's flags and the seat's, such as seat_taken_over or mediator_failed."),
]


def _columns(selection: Selection) -> list[Column]:
    return [
        Column("room", "text", "The room's id.", "room.pk"),
        Column("group", "integer", "The group, as in lobby.csv.", "seating.meeting.group_id"),
        *factor_columns(selection, with_within=False),
        *SETTINGS,
        *RESULTS,
    ]


TURN_COLUMNS = [
    Column("room", "text", "The room, as in rooms.csv.", "part.room.pk"),
    Column("turn", "integer", "Its number in the room, from 1.", "turn.number"),
    Column("speaker", "text", "A party, or mediator.", "turn.speaker"),
    Column("actor", "text", "Who spoke: person, mediator, or simulated, as in a seat that a person lost."),
    Column(
        "is_own",
        "boolean",
        "Whether it came from the participant's seat.",
        lambda said: said.turn.speaker == said.part.party,
    ),
    Column("seconds", "number", "Since the room opened.", "turn.seconds"),
    Column("text", "text", "What was said.", "turn.text"),
    Column("package", "json", "The package that it tabled or voted on.", "turn.package"),
    Column("vote", "boolean", "For a vote, whether it accepts.", "turn.vote"),
]


def _turns(batch: Batch) -> Iterator[Row]:
    for row in parts_in(batch):
        for message in row.subject.room.messages.exclude(speaker=""):
            yield row._replace(subject=Said(row.subject, message.turn))


ROOMS = Table("rooms", "One participant's part in one room.", _columns, parts_in)
ROOM_TURNS = Table("room_turns", "A turn in a participant's room, by anyone.", lambda _: TURN_COLUMNS, _turns)
