"""Starting Celery: alone in a worker process, or in threads beside the web server."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery.concurrency.base import apply_target
from celery.concurrency.thread import ApplyResult, TaskPool
from django.db import connection

from parley.celery import SWEEP_SECONDS, app
from parley.collector import spare_the_collector
from parley.health.heartbeats import start_heartbeat
from parley.jobs.actions import forget_published
from parley.jobs.models import Queue
from parley.signals import worker_warming

logger = logging.getLogger(__name__)

THREADS = {"parley.run.moves": 4, "parley.run.llm": 64, "parley.run.bulk": 2}


class PoolPerQueue(TaskPool):
    """Threads of their own for each queue, so slow work cannot starve fast work in one worker."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.executors = {task: ThreadPoolExecutor(count, task) for task, count in THREADS.items()}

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


def warm_up(queues: Sequence[str]) -> None:
    def send() -> None:
        for _receiver, result in worker_warming.send_robust(None, queues=queues):
            if isinstance(result, Exception):
                logger.warning("A warm-up failed: %s", result)
        connection.close()
        spare_the_collector()

    threading.Thread(target=send, name="warm-up", daemon=True).start()


def start_embedded() -> None:
    forget_published()
    worker = app.WorkController(**worker_options(Queue.values))
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    threading.Thread(target=_sweep_forever, name="sweeper", daemon=True).start()
    start_heartbeat(Queue.values)
    warm_up(Queue.values)


def _sweep_forever() -> None:
    while True:
        app.tasks["parley.sweep"].run()
        time.sleep(SWEEP_SECONDS)
