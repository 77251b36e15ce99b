"""In a rush, newcomers wait their turn, so that those whose clocks run are served first."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple
from uuid import UUID

from cachetools import TTLCache
from django.conf import settings
from django.http import HttpResponseBase, parse_cookie

from parley.people.guests import guest_id_in

# The key of the ASGI scope that has a view ask for patience, with the status 503.
IS_CROWDED = "parley.is_crowded"
# A view sets this one when it lets the newcomer in.
IS_ADMITTED = "parley.is_admitted"
# Most of a newcomer's pages come seconds after the first. So each shuts the door for this many times as long
# as letting them in took, and longer the more often the server was found busy. A quiet door saves up time.
REST_FACTOR, LONGEST_REST_SECONDS, SAVED_SECONDS, BUSY_MEMORY_SECONDS = 10, 1.5, 5, 10
# The page that asks for patience stays in sight while it reloads, so only the first wait must be short.
# Many proxies give up after a minute.
FIRST_WAIT_SECONDS, LATER_WAIT_SECONDS = 5, 45
PLACE_KEPT_SECONDS, MOST_PLACES = 120, 5000
LOOK_SECONDS = 0.05


class Place(NamedTuple):
    since: float
    # What they were told, to be sent again at no cost.
    page: HttpResponseBase


class Door:
    """Lets newcomers' requests through whenever the server is not busy, in the order that they first came.

    A wait holds no thread.
    """

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self.is_busy = is_busy
        self.entrances = re.compile(re.escape(settings.SUB_PATH) + settings.PARLEY_ENTRANCES)
        self.places: TTLCache[tuple[UUID, str], Place] = TTLCache(MOST_PLACES, PLACE_KEPT_SECONDS)
        self.waiting: dict[asyncio.Future[None], float] = {}
        self.usher: asyncio.Task[None] | None = None
        self.shut_until = self.busy_share = 0.0

    async def answer(
        self,
        scope: dict[str, Any],
        respond: Callable[[], Awaitable[HttpResponseBase]],
        leaving: Callable[[], Awaitable[Any]],
    ) -> HttpResponseBase | None:
        """None if the browser has left while it waited, and so must take no place in the study."""
        # Without the cookie, a request only gets one.
        if not self.entrances.fullmatch(scope["path"]) or (guest_id := _guest_of(scope)) is None:
            return await respond()
        key = guest_id, scope["path"]
        place = self.places.get(key) if scope["method"] == "GET" else None
        since = place.since if place else time.monotonic()
        turn, gone = self._join(since), asyncio.ensure_future(leaving())
        try:
            patience = LATER_WAIT_SECONDS if place else FIRST_WAIT_SECONDS
            done, _ = await asyncio.wait([turn, gone], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self.waiting.pop(turn, None)
            gone.cancel()
        if gone in done:
            return None
        scope[IS_CROWDED], started = not done, time.monotonic()
        response = place.page if place and not done else await respond()
        if not done and response.status_code == 503:
            self.places[key] = Place(since, response)
        else:
            self.places.pop(key, None)
        if scope.get(IS_ADMITTED):
            self.rest_after(time.monotonic() - started)
        return response

    def rest_after(self, seconds: float) -> None:
        rest = min(REST_FACTOR * seconds / max(1 - self.busy_share, 0.1), LONGEST_REST_SECONDS)
        self.shut_until = max(self.shut_until, time.monotonic() - SAVED_SECONDS) + rest

    def _join(self, since: float) -> asyncio.Future[None]:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.waiting[turn] = since
        if self.usher is None or self.usher.done():
            self.usher = asyncio.create_task(self._call_in())
        return turn

    async def _call_in(self) -> None:
        while self.waiting:
            is_busy = self.is_busy()
            self.busy_share += (is_busy - self.busy_share) * LOOK_SECONDS / BUSY_MEMORY_SECONDS
            if not is_busy and time.monotonic() >= self.shut_until:
                turn = min(self.waiting, key=self.waiting.__getitem__)
                del self.waiting[turn]
                turn.set_result(None)
            await asyncio.sleep(LOOK_SECONDS)


def _guest_of(scope: dict[str, Any]) -> UUID | None:
    return guest_id_in(parse_cookie(dict(scope["headers"]).get(b"cookie", b"").decode("latin-1")))
