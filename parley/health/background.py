"""Whether background work gets done, as far as the database shows it."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Min
from django.utils import timezone

from parley.health.disk import check_disk
from parley.health.findings import Finding
from parley.health.heartbeats import SWEEPER, WEB, living
from parley.jobs.models import Job, Queue
from parley.llm.models import LanguageModel

# Bulk work is queued in batches that may take hours, and nobody sits waiting for it.
PATIENCE = {Queue.MOVES: timedelta(seconds=15), Queue.LLM: timedelta(seconds=30)}
AT_STAKE: dict[str, str] = {
    Queue.MOVES: "partners' moves and timers",
    Queue.LLM: "assistants and LLM partners",
    Queue.BULK: "pilots, simulations and tournaments",
}
START_SERVER = "Start `parley serve`, which runs the background work itself."


def check_workers() -> Iterator[Finding]:
    workers = list(living().exclude(name__in=[SWEEPER, WEB]))
    unserved = [queue for queue in Queue.values if not any(queue in worker.queues for worker in workers)]
    if not workers:
        remedy = START_SERVER if settings.EMBEDDED else "Start `parley worker`."
        yield Finding("Workers", "No worker is alive, so partners and assistants do not answer.", remedy)
    elif unserved:
        for queue in unserved:
            text = f"No worker serves the queue {queue}, so {AT_STAKE[queue]} stand still."
            yield Finding("Workers", text, f"Start `parley worker --queue {queue}`.")
    else:
        yield Finding("Workers", f"{len(workers)} alive, and every queue is served.")


def check_sweeper() -> Iterator[Finding]:
    if living().filter(name=SWEEPER).exists():
        yield Finding("Sweeper", "It is running.")
    else:
        remedy = "Start `parley beat`. It needs Redis, and a worker on the queue moves."
        text = "The sweeper is not running, so timers do not fire and interrupted work is not resumed."
        yield Finding("Sweeper", text, START_SERVER if settings.EMBEDDED else remedy)


def check_backlog() -> Iterator[Finding]:
    now = timezone.now()
    due = Job.objects.filter(check_at__isnull=False, status=Job.Status.WAITING, run_after__lte=now)
    late = [
        (queue, count, now - since)
        for queue, count, since in due.values_list("queue").annotate(Count("pk"), Min("run_after"))
        if now - since > PATIENCE.get(Queue(queue), timedelta.max)
    ]
    for queue, count, wait in late:
        remedy = (
            "Pause enrolment, or move to PostgreSQL and Redis, where you can add workers."
            if settings.EMBEDDED
            else f"If the workers are busy, start another: `parley worker --queue {queue}`."
        )
        text = (
            f"Work is piling up: {count:,} waiting for {AT_STAKE[queue]}, "
            f"the oldest for {wait.total_seconds():,.0f} seconds."
        )
        yield Finding("Backlog", text, remedy)
    if not late:
        yield Finding("Backlog", "Nobody is kept waiting.")


def check_model_keys() -> Iterator[Finding]:
    """It calls no model, since that costs money. The admin's "Test the model" does."""
    workers = [worker for worker in living() if worker.queues]
    callers = [worker for worker in workers if set(worker.queues) != {Queue.MOVES}]
    models = list(LanguageModel.objects.all())
    for model in models:
        if not model.api_key_env:
            yield Finding("Model keys", f'"{model}" names no key.')
        elif any(model.api_key_env in w.missing_keys for w in callers) if callers else model.key_is_missing:
            restart = "`parley serve`" if settings.EMBEDDED else "the workers"
            remedy = f"Put {model.api_key_env}=… in .env, and restart {restart}."
            yield Finding("Model keys", f'"{model}" needs {model.api_key_env}, which is not set.', remedy)
        else:
            yield Finding("Model keys", f'"{model}" has its {model.api_key_env}.')
    if not models:
        yield Finding("Model keys", "No language model is set up, so none is needed.")


def current_problems() -> list[Finding]:
    """What the admin warns of. A dead worker explains a silent sweeper, so only the first is named."""
    stopped = [finding for finding in check_workers() if finding.remedy] or check_sweeper()
    return [finding for finding in (*stopped, *check_backlog(), *check_disk()) if finding.remedy]
