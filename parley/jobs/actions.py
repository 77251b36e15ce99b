"""Queueing jobs and handing their ids to Celery."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from parley.jobs.leases import held_here
from parley.jobs.models import Job, Queue
from parley.people.models import Ownership
from parley.statements import insert, select

logger = logging.getLogger(__name__)

# How long a published job may stay unclaimed before the sweeper takes its message for lost.
REPUBLISH_AFTER: dict[str, timedelta] = {
    Queue.MOVES: timedelta(seconds=3),
    Queue.LLM: timedelta(seconds=5),
    Queue.BULK: timedelta(seconds=30),
}
SWEEP_BATCH = 500


def enqueue(
    work: str, key: str, ownership: Ownership, arguments: dict[str, Any], run_after: datetime | None = None
) -> None:
    """Queue the `Work` class at this dotted path, in the caller's transaction. A key is only used once."""
    # An INSERT would wait for the worker that has this job's row, which may wait for the caller's lock.
    if select(Job, key=key):
        return
    queue = import_string(work).queue
    now = timezone.now()
    is_due = run_after is None or run_after <= now
    job = Job(
        **vars(ownership),
        key=key,
        work=work,
        arguments=arguments,
        queue=queue,
        run_after=run_after or now,
        check_at=now + REPUBLISH_AFTER[queue] if is_due else run_after,
    )
    insert(job, unless_present=True)
    if is_due:
        transaction.on_commit(lambda: publish([(key, queue)]))


def publish(jobs: Iterable[tuple[str, str]]) -> None:
    """Send each (key, queue) to the broker. A message may be lost or repeated without harm."""
    from parley.celery import app

    try:
        for key, queue in jobs:
            app.send_task(f"parley.run.{queue}", [key], queue=queue, ignore_result=True)
    except Exception as error:
        logger.warning("The broker did not take a job, so the sweeper will try again: %s", error)


def sweep() -> None:
    """Publish jobs that have come due, whose message was lost, or whose worker died."""
    now = timezone.now()
    overdue = Job.objects.filter(check_at__lte=now).exclude(pk__in=held_here())
    found = list(overdue.order_by("check_at").values_list("key", "queue")[:SWEEP_BATCH])
    for queue in {queue for _, queue in found}:
        keys = [key for key, its_queue in found if its_queue == queue]
        overdue.filter(key__in=keys).update(status=Job.Status.WAITING, check_at=now + REPUBLISH_AFTER[queue])
    publish(found)


def forget_published() -> None:
    """Have the sweeper publish every due job again: the embedded broker starts empty."""
    now = timezone.now()
    Job.objects.filter(check_at__gt=now, status=Job.Status.WAITING, run_after__lte=now).update(check_at=now)
