"""A run: one conversation, with how it came about and what each judge made of it."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from mediation.conversation import MAX_TURNS, Talk, Thought, Turn
from mediation.errors import InputError
from mediation.evaluation.judgments import Judgments
from mediation.evaluation.metrics import Definitions, Metrics, compute_metrics
from mediation.evaluation.reliability import JudgeAgreement, judge_agreement
from mediation.evaluation.trajectory import Trajectory, trajectory_of
from mediation.llm import RULE_BASED
from mediation.scenarios.outcome import Outcome
from mediation.scenarios.schema import MEDIATOR, Agenda, Brief, Mode, Scenario

FORMAT = "parley-mediation-run"
VERSION = 1
PLACEBO = "placebo"


class Fork(BaseModel):
    """`original_seed` made the parties what they are, so they stay the same whatever seed plays them on."""

    turn: int
    keeps_intervention: bool
    original_seed: int


class Configuration(BaseModel):
    """A model is a name, "rule-based", or None where nothing was simulated in that role."""

    source: Literal["simulation", "transcript", "room"] = "simulation"
    scenario: str
    max_turns: int
    difficulty: Literal["easy", "medium", "hard"] | None = None
    mediator: str | None = None
    seed: int | None = Field(default=None, ge=-(2**63), lt=2**63)
    num_thoughts: int | None = None
    modes: dict[str, Mode] = {}
    human_model: str | None = None
    mediator_model: str | None = None
    prompts_digest: str | None = None
    fork: Fork | None = None


class Failure(BaseModel):
    """A call that gave nothing usable while this turn was being made."""

    turn: int
    actor: str
    reason: str


class RecordedTurn(Turn):
    """`seconds` since the opening are known only in a live room."""

    thoughts: list[Thought] = []
    seconds: float | None = None

    def public(self) -> Turn:
        return Turn.model_construct(**{name: getattr(self, name) for name in Turn.model_fields})


class RoomRecord(BaseModel):
    """What only a live room has. docs/mediation/rooms.md explains the flags."""

    end_reason: str
    flags: list[str]
    seat_flags: dict[str, list[str]]
    # For a seat that a person lost, the turn after which a simulated party spoke for it.
    taken_over_after: dict[str, int] = {}
    # A researcher's notices, each with its seconds since the opening.
    notices: list[tuple[float, str]]
    dropped_replies: int
    showed_consensus: bool


class Run(BaseModel):
    status: Literal["unfinished", "complete", "failed"] = "unfinished"
    configuration: Configuration
    scenario: Scenario | Agenda
    conversation: list[RecordedTurn] = Field(default=[], max_length=MAX_TURNS)
    failures: list[Failure] = []
    # Turns for which a model read only the later part of the conversation, since the whole did not fit.
    shortened_turns: list[int] = []
    outcome: Outcome | None = None
    room: RoomRecord | None = None
    judgments: list[Judgments] = []

    @field_validator("scenario", mode="before")
    @classmethod
    def _is_one_or_the_other(cls, value: Any) -> Any:
        """Left to itself, pydantic would report a faulty scenario's errors once for each type."""
        if not isinstance(value, dict):
            return value
        parties = value.get("parties")
        has_briefs = isinstance(parties, list) and any(isinstance(p, dict) and "brief" in p for p in parties)
        return (Scenario if has_briefs else Agenda).model_validate(value)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        agenda = self.scenario.public()
        speakers = [MEDIATOR, *(party.id for party in agenda.parties)]
        for number, turn in enumerate(self.conversation, 1):
            try:
                if turn.number != number:
                    raise ValueError(f"It is numbered {turn.number}. Number the turns from 1, in order")
                if turn.speaker not in speakers:
                    raise ValueError(f'"{turn.speaker}" is not a speaker. Use {", ".join(speakers)}')
                turn.check(agenda)
            except ValueError as error:
                raise ValueError(f"turn {number}: {error}") from None
        for judgments in self.judgments:
            if any(judgment.turn > len(self.conversation) for judgment in judgments.all):
                raise ValueError(f"{judgments.judge} judged turns that are not there. Remove its judgments")
        return self

    @property
    def talk(self) -> Talk:
        turns = tuple(turn.public() for turn in self.conversation)
        return Talk(self.scenario.public(), turns, self.configuration.max_turns)

    @property
    def briefs(self) -> list[Brief]:
        return self.scenario.parties if isinstance(self.scenario, Scenario) else []

    @property
    def history_shortened(self) -> bool:
        return bool(self.shortened_turns or (self.room and "history_shortened" in self.room.flags))

    def keep(self, judgments: Judgments) -> None:
        """Make this the latest reading, in place of any by the same judge."""
        self.judgments = [*(other for other in self.judgments if other.judge != judgments.judge), judgments]

    def judgments_by(self, judge: str | None = None) -> Judgments:
        """Those of the named judge, or of the latest."""
        if not self.judgments:
            raise InputError("No judge has read this conversation. Evaluate it first.")
        by_judge = {judgments.judge: judgments for judgments in self.judgments}
        if judge and judge not in by_judge:
            raise InputError(f'"{judge}" has not judged this conversation. Use {", ".join(by_judge)}.')
        return by_judge[judge] if judge else self.judgments[-1]

    def trajectory_by(self, judge: str | None = None) -> Trajectory:
        trajectory = trajectory_of(self.talk, self.judgments_by(judge))
        trajectory.seconds = {t.number: t.seconds for t in self.conversation if t.seconds is not None}
        return trajectory

    def metrics_by(self, judge: str | None = None, definitions: str = Definitions.DEFAULT) -> Metrics:
        return compute_metrics(self.trajectory_by(judge), definitions)

    @property
    def trajectory(self) -> Trajectory:
        return self.trajectory_by()

    @property
    def metrics(self) -> Metrics:
        return self.metrics_by()

    @property
    def judge_agreement(self) -> list[JudgeAgreement]:
        return judge_agreement({j.judge: self.trajectory_by(j.judge) for j in self.judgments})

    def rule_based_roles(self, judge: str | None = None) -> list[str]:
        models = {
            "parties": self.configuration.human_model,
            # A placebo has no model by design.
            "mediator": None if self.configuration.mediator == PLACEBO else self.configuration.mediator_model,
            "judge": self.judgments_by(judge).judge if self.judgments else None,
        }
        return [role for role, model in models.items() if model == RULE_BASED]

    def provenance(self, judge: str | None = None) -> dict[str, Any]:
        """What must be said beside any figure from this run."""
        judgments = self.judgments_by(judge) if self.judgments else None
        return {
            "judge": judgments.judge if judgments else None,
            "notice": rule_based_notice(self.rule_based_roles(judge)),
            "history_shortened": self.history_shortened,
            "failed_calls": len(self.failures),
            "failed_judgments": len(judgments.failed) if judgments else 0,
        }

    def to_document(self) -> dict[str, Any]:
        """The file's content. All that is not a field of `Run` is derived, and is ignored on reading."""
        return {
            "format": FORMAT,
            "version": VERSION,
            **self.provenance(),
            "metrics": self.metrics.model_dump(mode="json") if self.judgments else None,
            **self.model_dump(mode="json", exclude={"judgments"}),
            "judgments": [j.model_dump(mode="json", exclude_defaults=True) for j in self.judgments],
            "trajectory": self.trajectory.model_dump(mode="json") if self.judgments else None,
            "judge_agreement": [agreement.model_dump(mode="json") for agreement in self.judge_agreement],
        }


def judge_name(runs: Iterable[Run], model: str, server: str) -> str:
    """A model on another server is another judge, and needs another name if the first has read a run."""
    is_taken = any(j.judge == model and j.server != server for run in runs for j in run.judgments)
    return f"{model} at {server or 'its provider'}" if is_taken else model


def rule_based_notice(roles: list[str]) -> str | None:
    if not roles:
        return None
    listed = " and ".join(filter(None, [", ".join(roles[:-1]), roles[-1]]))
    return f"Played by rule-based {listed}: fit for pilots and tests, not evidence about people or models."
