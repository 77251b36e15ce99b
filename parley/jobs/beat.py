from typing import Any

from celery.beat import Scheduler


class InProcessScheduler(Scheduler):
    """Beat runs the sweep itself. It is one query, which is less work than a message to a worker."""

    producer = None

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        self.app.tasks[entry.task].run()

    def adjust(self, n: float, drift: float = 0) -> float:
        # Celery wakes 10 ms early by default, and spins until the entry is due.
        return n
