"""Deleting the rows of jobs that are long over. Their keys can then be used again."""

from datetime import datetime, timedelta

from django.utils import timezone

from parley.jobs.models import Job, Queue
from parley.jobs.work import Periodic

KEPT_FOR = {Job.Status.DONE: timedelta(days=1), Job.Status.FAILED: timedelta(days=30)}
ROWS_AT_ONCE = 900


class Prune(Periodic):
    queue = Queue.BULK

    def tick(self) -> datetime:
        now, deleted = timezone.now(), 0
        for status, age in KEPT_FOR.items():
            old = Job.objects.filter(status=status, run_after__lt=now - age).order_by("pk")
            deleted += Job.objects.filter(pk__in=old.values("pk")[:ROWS_AT_ONCE]).delete()[0]
        return now + timedelta(seconds=1 if deleted >= ROWS_AT_ONCE else 3600)
