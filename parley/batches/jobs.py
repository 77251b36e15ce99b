from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from parley.batches import actions
from parley.batches.models import Batch
from parley.jobs.models import Queue
from parley.jobs.work import Work


class Cancelled(BaseException):
    """The batch was stopped, or the task deleted. No `except Exception` may swallow this."""


class TaskWork(Work):
    """`perform` works outside any transaction. It ends by calling `finish` or `queue_slice` in `holding`."""

    model: type[Batch]
    queue = Queue.BULK

    def perform(self, batch: Any, task: Any) -> None:
        raise NotImplementedError

    def run(self) -> None:
        batch = self.model._default_manager.filter(pk=self.arguments["batch"]).first()
        with suppress(Cancelled):
            return self.perform(batch, self.require_task(batch))
        # A task that was deleted under this job leaves its place empty.
        with self.claim.finishing():
            if batch := self._locked():
                actions.queue_next(batch)

    def require_task(self, batch: Any, *, lock: bool = False) -> Any:
        """Raises `Cancelled` unless the task is still this job's. Long work calls it now and then."""
        mine = batch and batch.tasks.filter(job_key=self.claim.job.key)
        if batch is None or (task := (mine.select_for_update() if lock else mine).first()) is None:
            raise Cancelled
        return task

    @contextmanager
    def holding(self, *, finishing: bool = True) -> Iterator[tuple[Any, Any]]:
        """A transaction with the batch and the task locked. `finishing` ends the job with it."""
        with self.claim.finishing() if finishing else self.claim.writing():
            batch = self._locked()
            yield batch, self.require_task(batch, lock=True)

    def give_up(self, error: str) -> None:
        with suppress(Cancelled), self.holding(finishing=False) as (batch, task):
            actions.finish(batch, task, error)

    def _locked(self) -> Batch | None:
        return actions.locked(self.model, self.arguments["batch"], Batch.Status.RUNNING)
