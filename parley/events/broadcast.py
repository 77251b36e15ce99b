"""Telling sockets about new events. It never waits and never fails: the database has the events too."""

import asyncio
import functools
import json
import logging
import threading
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.conf import settings

logger = logging.getLogger(__name__)

_server_loop: asyncio.AbstractEventLoop | None = None


def group_of(stream_id: UUID) -> str:
    return f"stream.{stream_id.hex}"


def note_server_loop() -> None:
    """The in-memory layer wakes a socket promptly only when it is called on the socket's own loop."""
    global _server_loop
    _server_loop = asyncio.get_running_loop()


def broadcast(stream_id: UUID, events: list[dict[str, Any]]) -> None:
    loop = _server_loop if settings.EMBEDDED else _sender_loop()
    if loop is not None and not loop.is_closed():
        asyncio.run_coroutine_threadsafe(_send(group_of(stream_id), json.dumps(events)), loop)


@functools.cache
def _sender_loop() -> asyncio.AbstractEventLoop:
    """Redis's layer does one thing at a time on each loop. On the server's, pushes would hold up sockets."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="broadcast", daemon=True).start()
    return loop


async def _send(group: str, events: str) -> None:
    try:
        await get_channel_layer().group_send(group, {"type": "stream.events", "events": events})
    except Exception as error:
        logger.warning("An event was not pushed, so sockets will read it from the database: %s", error)
