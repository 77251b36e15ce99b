"""Web servers, workers and the sweeper say in the database that they are alive."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from parley.health.models import Heartbeat
from parley.llm.models import LanguageModel

logger = logging.getLogger(__name__)

SWEEPER, WEB = "sweeper", "web"
BEAT_SECONDS = 5
SILENT_AFTER = timedelta(seconds=20)

_next_sweeper_beat = 0.0


def living() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gte=timezone.now() - SILENT_AFTER)


def note_sweep() -> None:
    global _next_sweeper_beat
    if time.monotonic() >= _next_sweeper_beat:
        _save(Heartbeat(SWEEPER))
        _next_sweeper_beat = time.monotonic() + BEAT_SECONDS


def note_worker(queues: Sequence[str]) -> None:
    missing = {model.api_key_env for model in LanguageModel.objects.all() if model.key_is_missing}
    _save(Heartbeat(f"{socket.gethostname()}:{os.getpid()}", queues=list(queues), missing_keys=list(missing)))
    Heartbeat.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()


def note_web() -> None:
    _save(Heartbeat(WEB))


def start_heartbeat(note: Callable[[], None]) -> None:
    def beat_forever() -> None:
        while True:
            try:
                note()
            except DatabaseError as error:
                logger.warning("The heartbeat was not written: %s", error)
            finally:
                connection.close()
            time.sleep(BEAT_SECONDS)

    threading.Thread(target=beat_forever, name="heartbeat", daemon=True).start()


def _save(heartbeat: Heartbeat) -> None:
    heartbeat.seen_at = timezone.now()
    Heartbeat.objects.bulk_create(
        [heartbeat],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["seen_at", "queues", "missing_keys"],
    )
