from django.db import models

from odrl.tournament.results import Row
from parley.batches.models import Batch, Task


class Tournament(Batch):
    """Its config is frozen when it starts."""

    name = models.CharField(max_length=100)
    config = models.JSONField()
    scenario_count = models.PositiveIntegerField()
    cpu_seconds = models.FloatField(default=0)
    report = models.JSONField(default=list)
    created_at = models.DateTimeField("started", auto_now_add=True)

    ends_with_summary = True

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    def rows(self) -> list[Row]:
        return [Row.model_validate(row) for rows in self.tasks.values_list("rows", flat=True) for row in rows]

    def work_for(self, task: Task) -> str:
        return "odrl.jobs.PlayScenario" if task.position < self.scenario_count else "odrl.jobs.WriteReport"


class PlayedScenario(Task):
    """The one after the last scenario stands for the report."""

    tournament = models.ForeignKey(Tournament, on_delete=models.CASCADE, related_name="tasks")
    rows = models.JSONField(default=list)

    class Meta(Task.Meta):
        constraints = [
            models.UniqueConstraint(fields=["tournament", "position"], name="scenario_played_once")
        ]

    def __str__(self) -> str:
        return f"Scenario {self.position + 1}"


class TournamentFigure(models.Model):
    tournament = models.ForeignKey(Tournament, on_delete=models.CASCADE, related_name="figures")
    name = models.CharField(max_length=40)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tournament", "name"], name="one_figure_per_name")]

    def __str__(self) -> str:
        return self.name
