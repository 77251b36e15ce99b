"""Everything that shapes a room, as a document that can be frozen."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_serializer, field_validator

from mediation.prompts import bundled_prompts
from mediation.scenarios import Scenario
from parley.llm.spec import ModelSpec

MAX_MESSAGE_LENGTH = 1000
MAX_MINUTES = 180


class RoomSetup(BaseModel):
    """A role with no model is rule-based. docs/rooms.md explains each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    scenario: Scenario
    mediator: str = "social"
    mediator_model: ModelSpec | None = None
    party_model: ModelSpec | None = None
    judge_model: ModelSpec | None = None
    difficulty: Literal["easy", "medium", "hard"] = "medium"
    duration_seconds: float = Field(default=1200, gt=0, le=MAX_MINUTES * 60)
    silence_seconds: float = Field(default=30, ge=1)
    mediator_gap_seconds: float = Field(default=45, ge=0)
    pace_seconds: float = Field(default=10, ge=0, le=600)
    replace_after_seconds: float | None = Field(default=None, ge=30)
    show_consensus: bool = False
    disclose_simulated: bool = True
    prompts: dict[str, str] = Field(default_factory=lambda: dict(bundled_prompts()), repr=False)

    @field_serializer("scenario")
    def _scenario_as_text(self, scenario: Scenario) -> str:
        """A JSON column in PostgreSQL sorts keys, which would reorder the options."""
        return scenario.model_dump_json()

    @field_validator("scenario", mode="before")
    @classmethod
    def _scenario_from_text(cls, value: Any) -> Any:
        return Scenario.model_validate_json(value) if isinstance(value, str) else value

    @property
    def party_ids(self) -> list[str]:
        return [party.id for party in self.scenario.parties]
