"""One thread in each worker renews the leases of its jobs, so a lease can be short and a job long."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone

from parley.jobs.models import Job
from parley.jobs.work import Claim

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=6)
RENEW_SECONDS = 1.5

_held: dict[int, tuple[Claim, float]] = {}
_start_lock = threading.Lock()
_renewer: threading.Thread | None = None


@contextmanager
def renewed(claim: Claim, time_limit: timedelta) -> Iterator[None]:
    global _renewer
    with _start_lock:
        if _renewer is None:
            _renewer = threading.Thread(target=_renew_forever, name="leases", daemon=True)
            _renewer.start()
    _held[id(claim)] = (claim, time.monotonic() + time_limit.total_seconds())
    try:
        yield
    finally:
        del _held[id(claim)]


def held_here() -> list[int]:
    """The jobs that this process is running within their time, however late their renewal may be."""
    return [claim.job.pk for claim, until in list(_held.values()) if time.monotonic() < until]


def _renew_forever() -> None:
    _leave_pool()
    while True:
        time.sleep(RENEW_SECONDS)
        held, now = list(_held.values()), time.monotonic()
        try:
            _renew([claim for claim, until in held if now < until])
            for overdue in (claim for claim, until in held if now >= until):
                overdue.update(error="It ran out of time.")
        except DatabaseError as error:
            logger.warning("Leases were not renewed: %s", error)
            connection.close()
        if not _held:
            connection.close()


def _leave_pool() -> None:
    """Jobs that had every connection of the pool would cost each other their leases."""
    options = {name: value for name, value in connection.settings_dict["OPTIONS"].items() if name != "pool"}
    connection.settings_dict = connection.settings_dict | {"OPTIONS": options}


def _renew(claims: list[Claim]) -> None:
    """One statement for all first attempts, another for all second ones, and so on."""
    for attempt in {claim.job.attempt for claim in claims}:
        ids = [claim.job.pk for claim in claims if claim.job.attempt == attempt]
        running = Job.objects.filter(pk__in=ids, attempt=attempt, status=Job.Status.RUNNING)
        running.update(check_at=timezone.now() + LEASE)
