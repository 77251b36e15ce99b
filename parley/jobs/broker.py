"""The embedded broker: Kombu's in-memory transport, whose worker wakes for a message and does not poll."""

import threading
from typing import Any

from kombu.transport import memory

_undelivered = threading.Semaphore(0)


class WakingChannel(memory.Channel):
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        super()._put(queue, message, **options)
        _undelivered.release()


class WakingTransport(memory.Transport):
    Channel = WakingChannel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        if not _undelivered.acquire(timeout=timeout):
            raise TimeoutError
        super().drain_events(connection, timeout)
