from django.db import models

from parley.people.models import Owned


class Queue(models.TextChoices):
    MOVES = "moves"
    LLM = "llm"
    BULK = "bulk"


class Job(Owned):
    """Work that must happen, written in the transaction that caused it."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    key = models.CharField(max_length=200, unique=True)
    work = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, choices=Queue)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempt = models.PositiveIntegerField(default=0)
    run_after = models.DateTimeField()
    # While it runs, the end of its lease; while it waits, when the sweeper should publish it.
    # Empty once it is over, which keeps finished jobs out of the sweeper's index.
    check_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["check_at"], name="unfinished_jobs", condition=models.Q(check_at__isnull=False)
            )
        ]

    def __str__(self) -> str:
        return self.key
