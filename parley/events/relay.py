"""Carrying pushes between processes through Redis. One that is lost is read from the database later.

Each web process hears all pushes on one subscription, in a thread of its own. A subscription for each
socket, on the sockets' loop, falls so far behind on a busy server that new sockets cannot connect.
"""

import functools
import logging
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

import redis
from django.conf import settings

logger = logging.getLogger(__name__)

PREFIX = "parley:"
TIMEOUT_SECONDS, RETRY_SECONDS = 5, 0.5


def send(group: str, events: str) -> None:
    """It does not wait for Redis."""
    _outbox().put((group, events))


@functools.cache
def listen(deliver: Callable[[str, str], None]) -> None:
    """From now on, call this with each push's group and events."""
    threading.Thread(target=_hear_forever, args=[deliver], name="relay-in", daemon=True).start()


@functools.cache
def _outbox() -> SimpleQueue[tuple[str, str]]:
    outbox: SimpleQueue[tuple[str, str]] = SimpleQueue()
    threading.Thread(target=_send_forever, args=[outbox], name="relay-out", daemon=True).start()
    return outbox


def _client() -> redis.Redis:
    return redis.from_url(
        settings.REDIS_URL, socket_timeout=TIMEOUT_SECONDS, health_check_interval=TIMEOUT_SECONDS
    )


def _send_forever(outbox: SimpleQueue[tuple[str, str]]) -> None:
    batch = _client().pipeline(transaction=False)
    while True:
        for group, events in [outbox.get(), *(outbox.get() for _ in range(outbox.qsize()))]:
            batch.publish(PREFIX + group, events)
        try:
            batch.execute()
        except Exception as error:
            logger.warning("Events were not pushed, so sockets will read them from the database: %s", error)


def _hear_forever(deliver: Callable[[str, str], None]) -> None:
    while True:
        try:
            with _client() as client, client.pubsub(ignore_subscribe_messages=True) as pushes:
                pushes.psubscribe(f"{PREFIX}*")
                while True:
                    if push := pushes.get_message(timeout=TIMEOUT_SECONDS):
                        deliver(push["channel"].decode().removeprefix(PREFIX), push["data"].decode())
        except Exception as error:
            logger.warning("Pushes are not heard, so sockets read events from the database: %s", error)
            time.sleep(RETRY_SECONDS)
