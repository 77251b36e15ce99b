"""One thread in each worker renews the leases of its jobs, so a lease can be short and a job long."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone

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


def _renew_forever() -> None:
    while True:
        time.sleep(RENEW_SECONDS)
        try:
            for claim, until in list(_held.values()):
                if time.monotonic() < until:
                    claim.row.update(check_at=timezone.now() + LEASE)
        except DatabaseError as error:
            logger.warning("Leases were not renewed: %s", error)
        finally:
            connection.close()
