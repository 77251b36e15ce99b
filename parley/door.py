"""In a rush, newcomers wait their turn, so that those whose clocks run are served first."""

import asyncio
import re
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings

# The key of the ASGI scope that has a view ask for patience.
IS_CROWDED = "parley.is_crowded"
# A view sets this one when it lets the newcomer in.
IS_ADMITTED = "parley.is_admitted"
# Most of a newcomer's pages come seconds after the first. So each shuts the door for this many times as long
# as letting them in took, which suits the machine and its load. A quiet door saves up some time.
REST_FACTOR, LONGEST_REST_SECONDS, SAVED_SECONDS = 10, 1, 5
LONGEST_WAIT_SECONDS = 8
LOOK_SECONDS = 0.05


class Door:
    """Lets newcomers' requests through in order, whenever the server is not busy. A wait holds no thread."""

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self.is_busy = is_busy
        self.entrances = re.compile(re.escape(settings.SUB_PATH) + settings.PARLEY_ENTRANCES)
        self.queue = asyncio.Lock()
        self.shut_until = 0.0

    async def wait(self, scope: dict[str, Any]) -> None:
        if not self.entrances.fullmatch(scope["path"]):
            return
        try:
            async with asyncio.timeout(LONGEST_WAIT_SECONDS), self.queue:
                while self.is_busy() or time.monotonic() < self.shut_until:
                    await asyncio.sleep(LOOK_SECONDS)
        except TimeoutError:
            scope[IS_CROWDED] = True

    def note(self, scope: dict[str, Any], seconds: float) -> None:
        if scope.get(IS_ADMITTED):
            rest = min(REST_FACTOR * seconds, LONGEST_REST_SECONDS)
            self.shut_until = max(self.shut_until, time.monotonic() - SAVED_SECONDS) + rest
