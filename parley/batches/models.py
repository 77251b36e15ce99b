from typing import Any

from django.db import models

from parley.events.models import Stream
from parley.people.models import Owned


class Task(models.Model):
    """A subclass adds a foreign key to its batch, and its result. Only the job `job_key` may work on it."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    position = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    job_key = models.CharField(max_length=100, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        abstract = True
        ordering = ["position"]


class Batch(Owned):
    class Status(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        STOPPED = "stopped"
        FINISHED = "finished"

    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, editable=False)
    stop_reason = models.TextField(blank=True, editable=False)
    stream = models.OneToOneField(Stream, models.CASCADE, related_name="+", null=True, editable=False)

    # The related manager of its tasks.
    tasks: Any
    # How many are queued at a time. With all of them queued, other work would wait for hours.
    runs_at_once: Any = 16
    # Whether the last task sums up the others, and so waits until they are all done.
    ends_with_summary = False

    class Meta:
        abstract = True

    def work_for(self, task: Any) -> str:
        """The dotted path of the `TaskWork` that does this task."""
        raise NotImplementedError
