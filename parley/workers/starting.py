"""Starting Celery: alone in a worker process, or in threads beside the web server."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta
from typing import Any

from celery.concurrency.base import apply_target
from celery.concurrency.thread import ApplyResult, TaskPool
from django.db import connection
from django.utils import timezone

from parley.celery import SWEEP_SECONDS, app
from parley.collector import tune_garbage_collector
from parley.health.heartbeats import note_worker, start_heartbeat
from parley.jobs.actions import enqueue, forget_published
from parley.jobs.models import Queue
from parley.people.models import Ownership
from parley.signals import worker_warming
from parley.sqlite.base import give_way

logger = logging.getLogger(__name__)

# One for each person, so that a hanging model takes nobody else's. A thread that waits costs little.
MODEL_THREADS = 1000
# About what a turn computes before it calls its model.
HEAD_START_SECONDS = 0.05


class StaggeredExecutor(ThreadPoolExecutor):
    """Starts each job when the last is over or has had its head start.

    Hundreds that started at once would crowd out the renewal of their own leases, and be run twice.
    """

    def __init__(self, threads: int, name: str) -> None:
        super().__init__(1, f"{name}-starter")
        self.running = ThreadPoolExecutor(threads, name, initializer=give_way)

    def submit(self, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(lambda: wait([self.running.submit(job, *args, **kwargs)], HEAD_START_SECONDS))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, cancel_futures=cancel_futures)
        self.running.shutdown(wait, cancel_futures=cancel_futures)


class PoolPerQueue(TaskPool):
    """Threads of their own for each queue, so slow work cannot starve fast work in one worker."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.executors = {
            "parley.run.moves": ThreadPoolExecutor(4, "moves"),
            "parley.run.llm": StaggeredExecutor(MODEL_THREADS, "llm"),
            "parley.run.bulk": ThreadPoolExecutor(2, "bulk", initializer=give_way),
        }

    def on_apply(
        self,
        target: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any] | None = None,
        callback: Callable[..., Any] | None = None,
        accept_callback: Callable[..., Any] | None = None,
        **_: Any,
    ) -> ApplyResult:
        executor = self.executors[args[0]]
        return ApplyResult(executor.submit(apply_target, target, args, kwargs, callback, accept_callback))

    def on_stop(self) -> None:
        # Running jobs are not awaited: their leases end, and another worker takes them over.
        for executor in self.executors.values():
            executor.shutdown(wait=False, cancel_futures=True)
        super().on_stop()


def worker_options(queues: Sequence[str]) -> dict[str, Any]:
    return {
        "queues": list(queues),
        "pool_cls": PoolPerQueue,
        "without_heartbeat": True,
        "without_mingle": True,
        "without_gossip": True,
    }


def beat_as_worker(queues: Sequence[str]) -> None:
    """The site's own jobs are queued with each beat, since the database may be down at the first."""

    def note() -> None:
        note_worker(queues)
        enqueue("parley.health.outages.Pulse", "pulse", Ownership(), {})
        enqueue("parley.jobs.pruning.Prune", "prune", Ownership(), {}, timezone.now() + timedelta(hours=1))

    start_heartbeat(note)


def warm_up(queues: Sequence[str]) -> None:
    def send() -> None:
        for _receiver, result in worker_warming.send_robust(None, queues=queues):
            if isinstance(result, Exception):
                logger.warning("A warm-up failed: %s", result)
        connection.close()
        tune_garbage_collector()

    threading.Thread(target=send, name="warm-up", daemon=True).start()


def start_embedded() -> None:
    forget_published()
    worker = app.WorkController(**worker_options(Queue.values))
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    threading.Thread(target=_sweep_forever, name="sweeper", daemon=True).start()
    beat_as_worker(Queue.values)
    warm_up(Queue.values)


def _sweep_forever() -> None:
    while True:
        app.tasks["parley.sweep"].run()
        time.sleep(SWEEP_SECONDS)
