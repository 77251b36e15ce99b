from django.db import models

from mediation.comparison.measures import arm_of, observe
from mediation.runs.record import Run
from parley.people.models import Owned


class StoredRun(Owned):
    """`record` is the run. The other columns are derived from it, for lists and reports."""

    record = models.TextField()
    experiment = models.ForeignKey(
        "Experiment", null=True, blank=True, on_delete=models.CASCADE, related_name="runs"
    )
    title = models.CharField("scenario", max_length=200)
    source = models.CharField(max_length=12)
    arm = models.CharField("mediator", max_length=200)
    difficulty = models.CharField(max_length=12, blank=True)
    seed = models.BigIntegerField(null=True)
    status = models.CharField(max_length=12)
    turns = models.PositiveIntegerField()
    agreement = models.BooleanField(null=True)
    # For each judge, the run as one row of a report.
    observations = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "run"

    def __str__(self) -> str:
        return f"Run {self.pk}: {self.title}"

    def read(self) -> Run:
        return Run.model_validate_json(self.record)

    def write(self, run: Run) -> None:
        """Hold the row's lock, unless the row is new."""
        config = run.configuration
        self.record = run.model_dump_json()
        self.title, self.source, self.arm = run.scenario.title, config.source, arm_of(config)[:200]
        self.difficulty, self.seed = config.difficulty or "", config.seed
        self.status, self.turns = run.status, len(run.conversation)
        self.agreement = run.outcome.agreement if run.outcome else None
        judges = [judgments.judge for judgments in run.judgments] if run.status == "complete" else []
        self.observations = {judge: observe(run, judge).model_dump(mode="json") for judge in judges}
        self.save()
