"""Long polls. A view that has nothing yet says what to wait for, and is asked again when that comes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import UUID

from channels.layers import get_channel_layer
from django.http import HttpResponseBase

from parley.events.broadcast import group_of, note_server_loop

# A broadcast can be lost.
LOOK_AGAIN_SECONDS = 10
AWAITED = "parley_awaits"


def hold(response: HttpResponseBase, channel: UUID, seconds: float) -> HttpResponseBase:
    """Send this response only if the view has no other within that time. `broadcast` wakes the view."""
    setattr(response, AWAITED, (channel, seconds))
    return response


async def awaited(
    response: HttpResponseBase, ask_again: Callable[[], Awaitable[HttpResponseBase]]
) -> HttpResponseBase:
    """The wait holds no thread and no database connection."""
    channel_id, seconds = getattr(response, AWAITED, (None, 0))
    if not (channel_id and seconds):
        return response
    note_server_loop()
    layer, group, deadline = get_channel_layer(), group_of(channel_id), time.monotonic() + seconds
    channel = await layer.new_channel()
    await layer.group_add(group, channel)
    try:
        while hasattr(response := await ask_again(), AWAITED) and (left := deadline - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(layer.receive(channel), min(left, LOOK_AGAIN_SECONDS))
        return response
    finally:
        await layer.group_discard(group, channel)
