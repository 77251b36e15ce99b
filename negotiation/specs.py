"""What a session freezes when it starts. Later edits to scenarios and partners do not reach these."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from parley.llm.spec import ModelSpec

MAX_STEPS = 500
MAX_SECONDS = 24 * 3600
LOCAL_PATH = r"^/([^/\\].*)?$"


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class RoleSpec(Spec):
    name: str = Field(min_length=1, max_length=100)
    brief: str = ""
    reserved_value: float = 0
    discount: float = Field(default=1, gt=0, le=1)


class ScenarioSpec(Spec):
    format_version: Literal[1] = 1
    title: str = Field(min_length=1, max_length=200)
    story: str = ""
    roles: tuple[RoleSpec, RoleSpec]
    apply_discount: bool = False
    # A key of the PARLEY_DOMAINS setting, and the document that this domain reads.
    domain: str = "additive"
    terms: dict[str, Any]

    def discount(self, role: int) -> float:
        return self.roles[role].discount if self.apply_discount else 1


class PartnerSpec(Spec):
    name: str
    strategy: str
    talks: bool = False
    delay: float = Field(default=0, ge=0, le=120)
    model: ModelSpec | None = None
    prompt: str = ""
    temperature: float | None = None


class GeneratorSpec(Spec):
    model: ModelSpec
    prompt: str
    temperature: float | None = None


class SeatSetup(Spec):
    """A seat with no partner is a person's."""

    partner: PartnerSpec | None = None
    view: Literal["simple", "full"] = "simple"
    may_switch_view: bool = False
    # Tool names; None offers every tool that fits the domain.
    tools: tuple[str, ...] | None = None
    is_staff: bool = False
    generator: GeneratorSpec | None = None
    # Each panel's own settings, by its key in PARLEY_DESK_PANELS. A panel without an entry is absent.
    panels: dict[str, dict[str, Any]] = {}
    # Where two people share a session, each has a scope for their own model calls, and a way onward.
    scope: str = ""
    next_url: str | None = Field(default=None, pattern=LOCAL_PATH)


class SessionSetup(Spec):
    """Seats are in the order of the scenario's roles. In a step, each seat makes one offer."""

    format_version: Literal[1] = 1
    scenario: ScenarioSpec
    seats: tuple[SeatSetup, SeatSetup]
    first_mover: Literal[0, 1] = 0
    n_steps: int | None = Field(default=10, ge=1, le=MAX_STEPS)
    time_limit: float | None = Field(default=900, gt=0, le=MAX_SECONDS)
    is_practice: bool = False
    seed: int
    # Where the result page leads.
    next_url: str = Field(default="/play/", pattern=LOCAL_PATH)

    @model_validator(mode="after")
    def must_end(self) -> Self:
        if self.n_steps is None and self.time_limit is None:
            raise ValueError("A session needs a step limit or a time limit")
        return self

    def may_offer(self, moves_made: int) -> bool:
        """After the last step, the last offer can still be accepted, but not countered."""
        return moves_made < 2 * (self.n_steps or MAX_STEPS)

    def relative_time(self, moves_made: int, seconds: float) -> float:
        """As in NegMAS: the share of the steps or of the time that is gone, whichever is larger."""
        by_steps = (moves_made // 2 + 1) / (self.n_steps + 1) if self.n_steps else 0
        by_time = seconds / self.time_limit if self.time_limit else 0
        return min(1.0, max(by_steps, by_time))
