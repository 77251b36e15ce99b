"""In a rush, newcomers wait their turn, so that those whose clocks run are served first."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import UUID

from cachetools import TTLCache
from django.conf import settings
from django.http import parse_cookie

from parley.people.guests import guest_id_in

# The key of the ASGI scope that has a view ask for patience.
IS_CROWDED = "parley.is_crowded"
# A view sets this one when it lets the newcomer in.
IS_ADMITTED = "parley.is_admitted"
# Most of a newcomer's pages come seconds after the first. So each shuts the door for this many times as long
# as letting them in took, which suits the machine and its load. A quiet door saves up some time.
REST_FACTOR, LONGEST_REST_SECONDS, SAVED_SECONDS = 10, 1, 5
# The page that asks for patience stays in sight while it reloads, so only the first wait must be short.
FIRST_WAIT_SECONDS, LATER_WAIT_SECONDS = 5, 45
PLACE_KEPT_SECONDS, MOST_PLACES = 120, 20_000
LOOK_SECONDS = 0.05


class Door:
    """Lets newcomers' requests through whenever the server is not busy, in the order that they first came.

    A wait holds no thread.
    """

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self.is_busy = is_busy
        self.entrances = re.compile(re.escape(settings.SUB_PATH) + settings.PARLEY_ENTRANCES)
        self.first_came: TTLCache[UUID, float] = TTLCache(MOST_PLACES, PLACE_KEPT_SECONDS)
        self.waiting: dict[asyncio.Future[None], float] = {}
        self.usher: asyncio.Task[None] | None = None
        self.shut_until = 0.0

    async def wait(self, scope: dict[str, Any], leaving: Callable[[], Awaitable[Any]]) -> bool:
        """False if the browser has left meanwhile, and so must take no place."""
        if not self.entrances.fullmatch(scope["path"]):
            return True
        guest_id = guest_id_in(parse_cookie(dict(scope["headers"]).get(b"cookie", b"").decode("latin-1")))
        # Without the cookie, a request only gets one.
        if guest_id is None:
            return True
        patience = LATER_WAIT_SECONDS if guest_id in self.first_came else FIRST_WAIT_SECONDS
        turn, gone = asyncio.get_running_loop().create_future(), asyncio.ensure_future(leaving())
        self.waiting[turn] = since = self.first_came.get(guest_id, time.monotonic())
        if self.usher is None or self.usher.done():
            self.usher = asyncio.create_task(self._call_in())
        try:
            done, _ = await asyncio.wait([turn, gone], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self.waiting.pop(turn, None)
            gone.cancel()
        if not done:
            scope[IS_CROWDED], self.first_came[guest_id] = True, since
        return gone not in done

    async def _call_in(self) -> None:
        while self.waiting:
            if not self.is_busy() and time.monotonic() >= self.shut_until:
                turn = min(self.waiting, key=self.waiting.__getitem__)
                del self.waiting[turn]
                turn.set_result(None)
            await asyncio.sleep(LOOK_SECONDS)

    def note(self, scope: dict[str, Any], seconds: float) -> None:
        if scope.get(IS_ADMITTED):
            rest = min(REST_FACTOR * seconds, LONGEST_REST_SECONDS)
            self.shut_until = max(self.shut_until, time.monotonic() - SAVED_SECONDS) + rest
