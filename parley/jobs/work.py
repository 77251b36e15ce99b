"""What an app subclasses to define a job, and the claim under which the job writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from parley.jobs.models import Job, Queue
from parley.statements import update


class Superseded(BaseException):
    """Another attempt has the job now, or it was erased. No `except Exception` may swallow this."""


@dataclass
class Claim:
    job: Job
    is_finished: bool = False

    def update(self, **changes: Any) -> bool:
        """Change the job's row if this attempt is still the current one, and say whether it is."""
        current = {"pk": self.job.pk, "attempt": self.job.attempt, "status": Job.Status.RUNNING}
        return bool(update(Job, current, **changes))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that only the current attempt can enter. Take other locks inside it."""
        with transaction.atomic():
            if not self.update(attempt=self.job.attempt):
                raise Superseded
            yield

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Like `writing`, and the job is done exactly when the transaction commits."""
        with transaction.atomic():
            if not self.update(status=Job.Status.DONE, check_at=None):
                raise Superseded
            yield
        self.is_finished = True


class Work:
    """A kind of job. `run` may be called again after a crash, so it writes only under its claim.

    Waiting jobs name their class by dotted path: moving one needs a migration with `move_jobs`.
    """

    queue: Queue = Queue.MOVES
    # None never gives up, for work that people are waiting on and nothing else would do.
    max_attempts: int | None = 3
    # After this long the lease is no longer renewed, and another attempt takes over.
    time_limit = timedelta(minutes=1)

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.arguments: dict[str, Any] = claim.job.arguments

    def run(self) -> None:
        raise NotImplementedError

    def give_up(self, error: str) -> None:
        """Record that every attempt failed. It runs in the transaction that marks the job failed."""


class Periodic(Work):
    """A job that runs again and again under one key, in one row."""

    max_attempts = None

    def tick(self) -> datetime | None:
        """Runs in a transaction. Returns when to run next, or None to stop."""
        raise NotImplementedError

    def run(self) -> None:
        with self.claim.writing():
            later = self.tick()
            status = Job.Status.WAITING if later else Job.Status.DONE
            self.claim.update(
                status=status, run_after=later or self.claim.job.run_after, check_at=later, error=""
            )
        self.claim.is_finished = True
