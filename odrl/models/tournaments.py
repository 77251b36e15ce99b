from typing import Any

from django.db import models

from odrl.tournament.results import Row
from parley.events.models import Stream
from parley.people.models import Owned


class Tournament(Owned):
    """Its config is frozen when it starts."""

    class Status(models.TextChoices):
        RUNNING = "running"
        REPORTING = "reporting", "Writing the report"
        DONE = "done"
        STOPPED = "stopped"
        FAILED = "failed"

    name = models.CharField(max_length=100)
    config = models.JSONField()
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    scenario_count = models.PositiveIntegerField()
    played_count = models.PositiveIntegerField(default=0)
    # Counts the starts and resumptions, so that the jobs of an earlier one know to stand down.
    leg = models.PositiveIntegerField(default=1)
    cpu_seconds = models.FloatField(default=0)
    report = models.JSONField(default=list)
    error = models.TextField(blank=True)
    stream = models.OneToOneField(Stream, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField("started", auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    def rows(self) -> list[Row]:
        return [
            Row.model_validate(row) for rows in self.played.values_list("rows", flat=True) for row in rows
        ]

    def progress(self) -> dict[str, Any]:
        return {"status": self.status, "played": self.played_count, "total": self.scenario_count}


class PlayedScenario(models.Model):
    tournament = models.ForeignKey(Tournament, on_delete=models.CASCADE, related_name="played")
    position = models.PositiveIntegerField()
    rows = models.JSONField()

    class Meta:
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
