"""Emptying SQLite's write-ahead log, which keeps the old pages of whatever was erased."""

from datetime import datetime, timedelta
from uuid import uuid4

from django.db import connection, transaction
from django.utils import timezone

from parley.jobs.actions import enqueue
from parley.jobs.work import Work
from parley.people.models import Ownership

# Writers wait while the log is being emptied, so it waits only briefly for readers, such as a backup.
PATIENCE_MS = 200
RETRY_AFTER = timedelta(seconds=5)


def scrub_after_commit() -> None:
    """Call it in the transaction that erases. The job makes up for a crash or a busy database."""
    if connection.vendor == "sqlite":
        _queue(timezone.now() + RETRY_AFTER)
        transaction.on_commit(_empty_log)


class Scrub(Work):
    def run(self) -> None:
        if not _empty_log():
            _queue(timezone.now() + RETRY_AFTER)


def _queue(run_after: datetime) -> None:
    enqueue(f"{__name__}.Scrub", f"scrub:{uuid4()}", Ownership(), {}, run_after)


def _empty_log() -> bool:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={PATIENCE_MS}")
        try:
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
    return not is_busy
