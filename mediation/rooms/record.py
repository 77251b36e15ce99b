"""A room read as a talk, as a run, and as each seat's result."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.utils import timezone

from mediation.conversation import MAX_TURNS, Clock, Talk
from mediation.evaluation.judgments import Judgments
from mediation.llm import RULE_BASED
from mediation.models import Room, RoomSeat
from mediation.prompts import digest
from mediation.rooms.absence import was_left_waiting
from mediation.runs.record import Configuration, RecordedTurn, RoomRecord, Run
from mediation.scenarios.outcome import Outcome
from mediation.scenarios.schema import Package
from mediation.simulation.config import default_turns
from parley.llm.spec import ModelSpec


@dataclass(frozen=True)
class SeatResult:
    """Without an agreement, `points` is the walk-away value. `flags` are the room's and the seat's."""

    party: str
    guest_id: UUID | None
    end_reason: str
    agreement: bool
    package: Package | None
    points: float
    walk_away: float
    best_points: float
    turns: int
    flags: list[str]
    # With no agreement: "away" or "idle" if they were at the end, and whether somebody else was, or had gone.
    absence: str = ""
    was_left_waiting: bool = False


def turns_of(room: Room) -> list[RecordedTurn]:
    return [message.turn for message in room.messages.exclude(speaker="")]


def talk_of(room: Room) -> Talk:
    now, setup = timezone.now(), room.setup
    quiet = (now - room.last_turn_at).total_seconds()
    total = (room.deadline - room.opened_at).total_seconds() - room.seconds_given_back
    clock = Clock(
        elapsed=min((now - room.opened_at).total_seconds() - room.seconds_given_back, total),
        total=total,
        silence=quiet if quiet >= setup.silence_seconds else 0,
    )
    return Talk(setup.scenario.public(), tuple(turn.public() for turn in turns_of(room)), MAX_TURNS, clock)


def hurried(room: Room, talk: Talk) -> Talk:
    """The talk with a simulation's turns in place of the clock, for a room where no person needs the time."""
    return replace(talk, clock=None, max_turns=default_turns(room.setup.scenario))


def judgments_of(room: Room) -> Judgments | None:
    return Judgments.model_validate_json(room.judgments) if room.judgments else None


def name_of(model: ModelSpec | None) -> str:
    return model.endpoint.model if model else RULE_BASED


def run_of(room: Room, judgments: Judgments | None = None) -> Run:
    """Read the judgments before calling this, so that they cover no turn that the run lacks."""
    setup, seats, turns = room.setup, list(room.seats.all()), turns_of(room)
    has_simulated = any(seat.is_simulated for seat in seats)
    mediator_model = None if setup.mediator == "placebo" else setup.mediator_model
    configuration = Configuration(
        source="room",
        scenario=setup.scenario.slug,
        max_turns=len(turns),
        difficulty=setup.difficulty if has_simulated else None,
        mediator=setup.mediator,
        seed=room.seed,
        human_model=name_of(setup.party_model) if has_simulated else None,
        mediator_model=None if setup.mediator == "none" else name_of(mediator_model),
        prompts_digest=digest(setup.prompts) if setup.party_model or mediator_model else None,
    )
    notices = room.messages.filter(speaker="")
    return Run(
        status="unfinished" if room.is_open else "complete",
        configuration=configuration,
        scenario=setup.scenario,
        conversation=turns,
        failures=room.failures,
        outcome=room.outcome,
        room=RoomRecord(
            end_reason=room.end_reason,
            flags=room.flags,
            seat_flags={seat.party: seat.flags for seat in seats},
            taken_over_after={s.party: s.taken_over_after for s in seats if s.taken_over_after is not None},
            notices=[((n.created_at - room.opened_at).total_seconds(), n.content) for n in notices],
            dropped_replies=room.dropped_replies,
            showed_consensus=setup.show_consensus,
        ),
        judgments=[judgments] if judgments else [],
    )


def result_of(seat: RoomSeat) -> SeatResult:
    room, brief = seat.room, seat.brief
    outcome = Outcome.model_validate(room.outcome)
    return SeatResult(
        party=seat.party,
        guest_id=seat.guest_id,
        end_reason=room.end_reason,
        agreement=bool(outcome.agreement),
        package=outcome.package if outcome.agreement else None,
        points=outcome.points[seat.party],
        walk_away=brief.walk_away,
        best_points=brief.best_points,
        turns=room.messages.filter(speaker=seat.party).count(),
        flags=sorted({*room.flags, *seat.flags}),
        absence=seat.absence,
        was_left_waiting=was_left_waiting(seat),
    )


def results(room_id: UUID) -> dict[str, SeatResult]:
    """By party id. It is empty while the room is open."""
    room = Room.objects.get(pk=room_id)
    return {} if room.is_open else {seat.party: result_of(seat) for seat in room.seats.all()}
