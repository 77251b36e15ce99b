"""Everything that shapes a room, as a document that can be frozen."""

from operator import not_
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_serializer, field_validator
from pydantic.json_schema import SkipJsonSchema

from mediation.prompts import bundled_prompts
from mediation.scenarios import Scenario
from mediation.scenarios.pools import pool_of
from parley.documents import parse
from parley.llm.spec import ModelSpec
from parley.pools import MAX_TABLE_LENGTH, Draw

MAX_MESSAGE_LENGTH = 1000
MAX_MINUTES = 180


class RoomSetup(BaseModel):
    """A role with no model is rule-based. docs/mediation/rooms.md explains each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    scenario: Scenario
    # These are left out where unused, so that a design from before them does not seem changed.
    pool_table: str = Field(default="", max_length=MAX_TABLE_LENGTH, exclude_if=not_)
    pool_generator: Literal["", "shuffled_priorities"] = Field(default="", exclude_if=not_)
    draw: SkipJsonSchema[Draw | None] = Field(default=None, exclude_if=not_)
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

    def drawn(self, key: str, turn: int = 0) -> Self:
        """The setup as a room plays it. The same key and turn give the same draw."""
        if not (self.pool_table or self.pool_generator):
            return self
        pool = pool_of(self.scenario, self.pool_table, self.pool_generator)
        draw = pool.draw(key, turn)
        scenario = Scenario.model_validate(pool.filled(draw))
        return self.model_copy(
            update={"scenario": scenario, "draw": draw, "pool_table": "", "pool_generator": ""}
        )

    def check_pool(self) -> None:
        """Raises `DocumentError`."""
        if self.pool_table or self.pool_generator:
            pool = pool_of(self.scenario, self.pool_table, self.pool_generator)
            pool.check(lambda document: parse(Scenario, document, self.scenario.title))

    @property
    def party_ids(self) -> list[str]:
        return [party.id for party in self.scenario.parties]
