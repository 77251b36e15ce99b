"""Telling sockets about new events. It never waits and never fails: the database has the events too."""

import asyncio
import json
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.conf import settings

from parley.events import relay

_server_loop: asyncio.AbstractEventLoop | None = None


def group_of(stream_id: UUID) -> str:
    return f"stream.{stream_id.hex}"


def hear_other_processes() -> None:
    if not settings.EMBEDDED:
        relay.listen(_deliver)


def note_server_loop() -> None:
    """The in-memory layer wakes a socket promptly only when it is called on the socket's own loop."""
    global _server_loop
    _server_loop = asyncio.get_running_loop()
    hear_other_processes()


def broadcast(stream_id: UUID, events: list[dict[str, Any]]) -> None:
    (_deliver if settings.EMBEDDED else relay.send)(group_of(stream_id), json.dumps(events))


def _deliver(group: str, events: str) -> None:
    loop = _server_loop
    if loop is not None and not loop.is_closed() and group in (layer := get_channel_layer()).groups:
        asyncio.run_coroutine_threadsafe(
            layer.group_send(group, {"type": "stream.events", "events": events}), loop
        )
