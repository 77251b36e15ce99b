"""What a session freezes when it starts. Later edits to scenarios and partners do not reach these."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from negotiation.knowledge import EVERYTHING, PAYOFFS, TABLE, Fact, facts_from
from negotiation.points import POINTS_PER_UTILITY
from parley.llm.spec import ModelSpec
from parley.pools import MAX_TABLE_LENGTH, Draw

__all__ = ["Spec"]

MAX_STEPS = 500
MAX_SECONDS = 24 * 3600
MAX_TURN_SECONDS = 3600
MAX_MESSAGE_LENGTH = 2000
MAX_LEAST_MESSAGES = 200
PLAYGROUND_URL = "/play/"
LOCAL_PATH = r"^/([^/\\].*)?$"


def _with_no_deal_points(schema: dict[str, Any]) -> None:
    schema["properties"]["no_deal_points"] = {
        "type": "number",
        "description": "The reserved value, in points.",
    }


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class RoleSpec(Spec):
    model_config = ConfigDict(json_schema_extra=_with_no_deal_points)

    name: str = Field(min_length=1, max_length=100)
    brief: str = ""
    assistant_brief: str = Field(default="", description="Only this role's assistant reads it.")
    reserved_value: float = Field(
        default=0, description="A utility: 0.35 is 35 points. Or give `no_deal_points`."
    )
    discount: float = Field(default=1, gt=0, le=1)

    @model_validator(mode="before")
    @classmethod
    def from_points(cls, fields: Any) -> Any:
        if not (isinstance(fields, dict) and "no_deal_points" in fields):
            return fields
        fields = dict(fields)
        if "reserved_value" in fields or not isinstance(points := fields.pop("no_deal_points"), int | float):
            raise ValueError("Give no_deal_points as a plain number, and leave reserved_value out")
        return fields | {"reserved_value": points / POINTS_PER_UTILITY}


class ScenarioSpec(Spec):
    format_version: Literal[1] = 1
    title: str = Field(min_length=1, max_length=200)
    story: str = ""
    roles: tuple[RoleSpec, RoleSpec]
    apply_discount: bool = False
    # A key of the PARLEY_DOMAINS setting, and the document that this domain reads.
    domain: str = "additive"
    terms: dict[str, Any]
    pool_table: str = Field(
        default="", max_length=MAX_TABLE_LENGTH, description="CSV, with a row for each draw."
    )
    pool_generator: Literal["", "shuffled_priorities", "split_items"] = ""
    # Set once the numbers have been drawn.
    draw: SkipJsonSchema[Draw | None] = None

    def discount(self, role: int) -> float:
        return self.roles[role].discount if self.apply_discount else 1


class OutsideSpec(Spec):
    name: str = Field(description="An outside agent of yours on this site.")
    turn_seconds: int = Field(default=60, ge=1, le=MAX_TURN_SECONDS)


class PartnerSpec(Spec):
    name: str
    strategy: str
    agent: OutsideSpec | None = None
    talks: bool = False
    delay: float = Field(default=0, ge=0, le=120)
    delay_spread: float = Field(
        default=0, ge=0, le=120, description="Up to this many seconds more, at random."
    )
    typing_speed: float | None = Field(
        default=None, ge=1, le=100, description="Characters a second, for a scripted message."
    )
    model: ModelSpec | None = None
    prompt: str = ""
    temperature: float | None = None
    offers: tuple[dict[str, Any], ...] = Field(
        default=(), max_length=MAX_STEPS, description="Its first offers."
    )
    messages: tuple[Annotated[str, Field(max_length=MAX_MESSAGE_LENGTH)], ...] = Field(
        default=(), max_length=MAX_STEPS, description="What it says with each of its offers."
    )
    accepts: Literal["next_offer", "no_deal", "points", "never"] = "next_offer"
    accepts_from: float = Field(default=0, description="With `accepts: points`, the least that it takes.")
    model_writes_words: bool = Field(default=False, description="The model words the scripted offers.")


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

    starting_draft: Literal["best", "empty"] = "best"
    hides_option_points: bool = False
    hides_total: bool = False
    hides_no_deal: bool = False
    hides_steps: bool = False
    # None is everything for the person, and for the assistant what the desk shows.
    person_knows: tuple[Fact, ...] | None = None
    assistant_knows: tuple[Fact, ...] | None = None

    @property
    def shown(self) -> frozenset[Fact]:
        """What may reach the seat's browser. An agent that holds the seat knows all of it."""
        if self.partner:
            return EVERYTHING
        known = set(EVERYTHING if self.person_knows is None else facts_from((*self.person_knows, Fact.BRIEF)))
        known.add(Fact.STEPS)
        for is_hidden, facts in [
            (self.hides_option_points, TABLE),
            (self.hides_total, {Fact.TOTAL}),
            (self.hides_no_deal, {Fact.RESERVED_VALUE}),
            (self.hides_steps, {Fact.STEPS}),
        ]:
            if is_hidden:
                known -= facts
        return frozenset(known)

    @property
    def told_to_assistant(self) -> frozenset[Fact]:
        if self.assistant_knows is None:
            return self.shown
        return facts_from(self.assistant_knows) | (self.shown & {Fact.STEPS})

    @property
    def assistant_lacks_payoffs(self) -> bool:
        """Then no guard or driver may use the seat's whole utility for it."""
        parts = self.person_knows if self.assistant_knows is None else self.assistant_knows
        return parts is not None and not PAYOFFS.issubset(parts)


class SessionSetup(Spec):
    """Seats are in the order of the scenario's roles. In a step, each seat makes one offer."""

    format_version: Literal[1] = 1
    scenario: ScenarioSpec
    seats: tuple[SeatSetup, SeatSetup]
    first_mover: Literal[0, 1] = 0
    protocol: Literal["alternating", "free_talk"] = "alternating"
    # These two are free talk's.
    least_messages: int = Field(default=0, ge=0, le=MAX_LEAST_MESSAGES)
    closing: Literal["accept", "private_entry"] = "accept"
    n_steps: int | None = Field(default=10, ge=1, le=MAX_STEPS)
    time_limit: float | None = Field(default=900, gt=0, le=MAX_SECONDS)
    is_practice: bool = False
    seed: int
    # Where the result page leads.
    next_url: str = Field(default=PLAYGROUND_URL, pattern=LOCAL_PATH)

    @model_validator(mode="after")
    def must_end(self) -> Self:
        if self.n_steps is None and self.time_limit is None:
            raise ValueError("A session needs a step limit or a time limit")
        return self

    @property
    def is_free_talk(self) -> bool:
        return self.protocol == "free_talk"

    @property
    def closes_in_private(self) -> bool:
        return self.is_free_talk and self.closing == "private_entry"

    def relative_time(self, offers_made: int, seconds: float) -> float:
        """As in NegMAS: step k of n is at k / (n + 1), unless a larger share of the time is gone."""
        by_steps = (offers_made // 2 + 1) / (self.n_steps + 1) if self.n_steps else 0
        by_time = seconds / self.time_limit if self.time_limit else 0
        return min(1.0, max(by_steps, by_time))
