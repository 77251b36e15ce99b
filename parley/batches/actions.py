"""Every write to a batch. Locks are taken in the order job, batch, task."""

import uuid
from collections.abc import Iterable
from typing import TypeVar

from django.db import transaction

from parley.batches.models import Batch, Task
from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE, Stream
from parley.jobs.actions import enqueue

# With a wrong model name or a provider that is down, every task would fail in turn.
FAILURES_BEFORE_STOPPING = 5

AnyBatch = TypeVar("AnyBatch", bound=Batch)


def locked(model: type[AnyBatch], pk: int, *statuses: str) -> AnyBatch | None:
    return model._default_manager.select_for_update().filter(pk=pk, status__in=statuses).first()


def start(batch: Batch, tasks: Iterable[Task]) -> None:
    """Needs the batch's lock, unless the batch is new."""
    batch.stream = Stream.objects.create(**vars(batch.ownership))
    batch.tasks.bulk_create(tasks)
    _set_status(batch, Batch.Status.RUNNING)
    queue_next(batch)


@transaction.atomic
def resume(model: type[Batch], pk: int) -> None:
    """Go on with every task that is not done, the failed ones too."""
    if batch := locked(model, pk, Batch.Status.STOPPED, Batch.Status.FINISHED):
        batch.tasks.exclude(status=Task.Status.DONE).update(status=Task.Status.WAITING, error="")
        _set_status(batch, Batch.Status.RUNNING)
        queue_next(batch)


@transaction.atomic
def stop(model: type[Batch], pk: int, reason: str) -> None:
    """The jobs at work find that their tasks are no longer theirs."""
    if batch := locked(model, pk, Batch.Status.RUNNING):
        batch.tasks.filter(status=Task.Status.RUNNING).update(status=Task.Status.WAITING, job_key="")
        _set_status(batch, Batch.Status.STOPPED, reason)


def queue_slice(batch: Batch, task: Task) -> None:
    """Hand the task to a new job, behind whatever else is waiting. Needs the batch's lock."""
    task.status, task.job_key = Task.Status.RUNNING, f"task:{uuid.uuid4().hex}"
    task.save()
    enqueue(batch.work_for(task), task.job_key, batch.ownership, {"batch": batch.pk})


def finish(batch: Batch, task: Task, error: str = "") -> None:
    """Save a task as done or failed, and start the next. Needs the batch's lock."""
    task.status, task.error, task.job_key = Task.Status.FAILED if error else Task.Status.DONE, error, ""
    task.save()
    failed, done = (batch.tasks.filter(status=status).count() for status in ("failed", "done"))
    if error and failed >= max(FAILURES_BEFORE_STOPPING, done):
        stop(type(batch), batch.pk, f"{failed} have failed. The last: {error}")
    else:
        queue_next(batch)


def queue_next(batch: Batch) -> None:
    """Needs the batch's lock."""
    left = batch.tasks.exclude(status=Task.Status.DONE)
    running, waiting = (
        left.filter(status=Task.Status.RUNNING).count(),
        left.filter(status=Task.Status.WAITING),
    )
    if batch.ends_with_summary and left.count() > 1:
        waiting = waiting.exclude(pk=left.last().pk)
    starting = list(waiting[: max(0, batch.runs_at_once - running)])
    for task in starting:
        queue_slice(batch, task)
    if running or starting:
        announce(batch)
    elif batch.ends_with_summary and left.exists():
        _set_status(batch, Batch.Status.STOPPED, left.first().error)
    else:
        _set_status(batch, Batch.Status.FINISHED)


def announce(batch: Batch) -> None:
    """Tell the batch's page to look again. Needs the batch's lock."""
    assert batch.stream_id, "It has started."
    emit(batch.stream_id, [NewEvent(EVERYONE, "progress", {})])


def _set_status(batch: Batch, status: str, reason: str = "") -> None:
    batch.status, batch.stop_reason = status, reason
    batch.save()
    announce(batch)
