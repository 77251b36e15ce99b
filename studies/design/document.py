"""A study version: all that decides what a participant meets, with a copy of every row that it uses.

Stored versions must always open, so a new field needs a default that keeps the old behaviour.
"""

import hashlib
import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Literal

from django.db import models
from pydantic import Field

from negotiation.specs import GeneratorSpec, PartnerSpec, ScenarioSpec, Spec
from parley.llm.spec import ModelSpec
from studies.design.items import ItemSpec, Name, OnlyFor, Prose
from studies.design.panels import Link, ParameterNames
from studies.design.treatment import Changes, Treatment
from studies.design.variables import ShowIf
from support_agent.specs import AssistantSpec, AutopilotSpec

MAX_STUDY_STEPS = 100
MAX_ITEMS = 100
MAX_FACTORS = 8
MAX_LEVELS = 24
MAX_IDLE_MINUTES = 60 * 24 * 90


class Timing(models.TextChoices):
    ONCE = "once"
    BEFORE_EACH_ROUND = "before_each_round", "Before each of the rounds that come next"
    AFTER_EACH_ROUND = "after_each_round", "After each of the rounds that came just before"


class WhenBudgetEnds(models.TextChoices):
    CONTINUE = "continue", "They go on without the model, and their rounds are flagged"
    LEAVE = "leave", "They leave before their next round, and the place is refilled"


class StepSpec(Spec):
    name: Name
    # The name of one of PARLEY_STEP_KINDS. The kind reads `options`.
    kind: str
    title: str = Field(min_length=1, max_length=200)
    text: Prose = ""
    timing: Timing = Timing.ONCE
    only_for: OnlyFor = {}
    show_if: ShowIf = ""
    options: dict[str, Any] = {}
    changes: Changes = {}
    items: tuple[ItemSpec, ...] = Field(default=(), max_length=MAX_ITEMS)


class LevelSpec(Spec):
    name: Name
    changes: Changes = {}


class FactorSpec(Spec):
    name: Name
    within: bool = False
    levels: tuple[LevelSpec, ...] = Field(max_length=MAX_LEVELS)


class Materials(Spec):
    """Copies of rows, under the name of the `Treatment` field that refers to them."""

    scenario: dict[str, ScenarioSpec] = {}
    partner: dict[str, PartnerSpec] = {}
    generator: dict[str, GeneratorSpec] = {}
    assistant: dict[str, AssistantSpec] = {}
    autopilot: dict[str, AutopilotSpec] = {}


class Rules(Spec):
    """`studies.models.Study` has a column of the same name for each field."""

    contact: str = Field(default="", max_length=200)
    completion_text: Prose = ""
    seed: int = Field(default=1, ge=0, lt=2**31)
    idle_minutes: int = Field(default=60, ge=1, le=MAX_IDLE_MINUTES)
    attention_failures_allowed: int | None = Field(default=None, ge=0, le=1000)
    participant_max_cost: Decimal = Field(default=Decimal("0.50"), ge=0, max_digits=10, decimal_places=2)
    participant_max_tokens: int | None = Field(default=None, ge=0, lt=2**31)
    when_budget_ends: WhenBudgetEnds = WhenBudgetEnds.CONTINUE
    language: str = Field(default="", max_length=20)
    url_parameters: ParameterNames = ""
    redirects: dict[Name, Link] = {}


class Design(Spec):
    format_version: Literal[1] = 1
    title: str = Field(min_length=1, max_length=200)
    rules: Rules = Rules()
    defaults: Treatment = Treatment()
    factors: tuple[FactorSpec, ...] = Field(default=(), max_length=MAX_FACTORS)
    steps: tuple[StepSpec, ...] = Field(max_length=MAX_STUDY_STEPS)
    materials: Materials = Materials()

    def as_text(self) -> str:
        """One spelling, whose SHA-256 is the version's hash."""
        return json.dumps(self.model_dump(mode="json"), sort_keys=True, indent=1, ensure_ascii=False) + "\n"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.as_text().encode()).hexdigest()

    def models(self) -> list[ModelSpec]:
        """Every language model that it names, in its materials or in a step's options."""
        found = (self.materials.model_dump(), [step.options for step in self.steps])
        return list(dict.fromkeys(ModelSpec(**model) for model in _models_in(found)))

    def step_named(self, name: str) -> StepSpec:
        return next(step for step in self.steps if step.name == name)

    def treatment(self, levels: dict[str, str], step: StepSpec) -> Treatment:
        """The study's settings, changed by the levels, and last by the step."""
        changes: dict[str, Any] = {}
        for factor in self.factors:
            for level in factor.levels:
                if levels.get(factor.name) == level.name:
                    changes |= level.changes
        return self.defaults.changed(changes | step.changes)


def is_model(value: Any) -> bool:
    return isinstance(value, dict) and {"name", "provider", "model", "api_key_env"} <= value.keys()


def _models_in(value: Any) -> Iterator[dict[str, Any]]:
    if is_model(value):
        yield value
    if isinstance(value, dict | list | tuple):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _models_in(child)
