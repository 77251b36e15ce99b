"""Who takes a pilot: plain bots, bots with a planted effect, or a model with personas."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from negotiation.specs import Spec
from parley.llm.spec import ModelSpec

# Model-written.
PERSONAS = (
    "A retired teacher, patient and polite, who dislikes conflict.",
    "A sales manager in her forties, who enjoys haggling and hates to leave money on the table.",
    "A student who is short of time, and wants to be done.",
    "A nurse who cares most that a deal is fair to both sides.",
)


class Effect(Spec):
    factor: str
    level: str
    # In standard deviations of the bots' lean.
    size: float = Field(ge=-5, le=5)


class Simulation(Spec):
    effect: Effect | None = None
    model: ModelSpec | None = None
    personas: tuple[Annotated[str, Field(max_length=2000)], ...] = Field(
        default=PERSONAS, min_length=1, max_length=200
    )

    @model_validator(mode="after")
    def is_of_one_kind(self) -> Self:
        if self.effect and self.model:
            raise ValueError(
                "An effect can be planted only in rule-based bots. Choose no model, or no effect"
            )
        return self
