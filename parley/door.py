"""In a rush, newcomers wait their turn, so that those whose clocks run are served first."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from django.conf import settings

# The key of the ASGI scope that has a view ask for patience.
IS_CROWDED = "parley.is_crowded"
LONGEST_WAIT_SECONDS = 8
LOOK_SECONDS = 0.05


class Door:
    """Lets newcomers' requests through in order, whenever the server is not busy. A wait holds no thread."""

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self.is_busy = is_busy
        self.entrances = re.compile(re.escape(settings.SUB_PATH) + settings.PARLEY_ENTRANCES)
        self.queue = asyncio.Lock()

    async def wait(self, scope: dict[str, Any]) -> None:
        if not self.entrances.fullmatch(scope["path"]):
            return
        try:
            async with asyncio.timeout(LONGEST_WAIT_SECONDS), self.queue:
                while self.is_busy():
                    await asyncio.sleep(LOOK_SECONDS)
        except TimeoutError:
            scope[IS_CROWDED] = True
