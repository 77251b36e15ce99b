import json
import uuid
from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from mediation.conversation import MAX_TURNS
from mediation.llm import SEEDS
from mediation.models.runs import StoredRun
from mediation.models.scenarios import StoredScenario
from mediation.simulation.config import MAX_THOUGHTS
from parley.batches.models import Batch, Task
from parley.llm.models import LanguageModel
from parley.people.models import Ownership

MAX_REPEATS = 1000
# Runs with a model share the `llm` queue with participants' assistants, and must leave them room.
MAX_RUNS_AT_ONCE = 8


def between(low: int, high: int) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def model_for(role: str) -> "models.ForeignKey[LanguageModel | None, LanguageModel | None]":
    """None is rule-based, so a model that is in use cannot be deleted from under a design."""
    return models.ForeignKey(
        LanguageModel, verbose_name=role, null=True, blank=True, on_delete=models.PROTECT, related_name="+"
    )


class Experiment(Batch):
    """The fields are a design. Starting freezes it into `plan`, and nothing reads them after that."""

    class Kind(models.TextChoices):
        COMPARISON = "comparison"
        FORK = "fork"
        JUDGING = "judging"

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.COMPARISON, editable=False)
    scenarios = models.ManyToManyField(StoredScenario, related_name="+")
    difficulties = models.JSONField(default=list)
    mediators = models.JSONField(default=list)
    # The run that is forked, or those that are judged.
    subjects = models.ManyToManyField(StoredRun, related_name="+", editable=False)
    fork_turn = models.PositiveIntegerField(null=True, editable=False)
    repeats = models.PositiveIntegerField(
        default=5, validators=between(1, MAX_REPEATS), help_text="Each has a seed, which pairs its runs."
    )
    first_seed = models.PositiveIntegerField(default=0, validators=between(0, SEEDS - 1))
    max_turns = models.PositiveIntegerField(
        "turns",
        null=True,
        blank=True,
        validators=between(1, MAX_TURNS),
        help_text="Empty for 4 × parties × topics.",
    )
    num_thoughts = models.PositiveSmallIntegerField(
        "thoughts for each party and turn", default=2, validators=between(1, MAX_THOUGHTS)
    )
    party_model = model_for("parties' model")
    mediator_model = model_for("mediator's model")
    judge_model = model_for("judge's model")
    few_calls = models.BooleanField(
        default=False,
        help_text="Each party rates its own thoughts, and the judge scores a turn's pairs together. "
        "It is faster, and not ProMediate's method.",
    )
    runs_at_once = models.PositiveSmallIntegerField(
        default=4, validators=between(1, MAX_RUNS_AT_ONCE), help_text="Lower it if the provider limits you."
    )
    max_cost = models.DecimalField(
        "cost cap ($)",
        max_digits=10,
        decimal_places=2,
        default=Decimal(10),
        validators=[MinValueValidator(0)],
    )
    max_tokens = models.PositiveBigIntegerField(
        "token cap", null=True, blank=True, help_text="Needed for a model with no known price."
    )
    plan = models.TextField(blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    tasks = property(lambda self: self.trials)

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.scope = self.scope or f"mediation:{uuid.uuid4().hex[:16]}"
        super().save(*args, **kwargs)

    def work_for(self, task: Task) -> str:
        return (
            f"mediation.experiments.jobs.{'Model' if json.loads(self.plan)['models'] else 'RuleBased'}Trial"
        )


class Trial(Task):
    """One run that an experiment must play, or judge."""

    experiment = models.ForeignKey(Experiment, on_delete=models.CASCADE, related_name="trials")
    run = models.ForeignKey(StoredRun, null=True, on_delete=models.CASCADE, related_name="trials")

    class Meta(Task.Meta):
        constraints = [models.UniqueConstraint(fields=["experiment", "position"], name="trials_are_numbered")]

    def __str__(self) -> str:
        return f"Trial {self.position + 1}"

    @property
    def ownership(self) -> Ownership:
        return self.experiment.ownership.below(f"trial:{self.position + 1}")


class SavedReply(models.Model):
    """What a call gave since the trial's last checkpoint, so that a crash does not pay for it twice."""

    trial = models.ForeignKey(Trial, on_delete=models.CASCADE, related_name="replies")
    request_digest = models.CharField(max_length=64)
    text = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.request_digest
