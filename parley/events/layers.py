"""The channel layer, which reaches the sockets of one process. `relay` joins the processes."""

import time
import uuid

from channels.layers import InMemoryChannelLayer


class LocalLayer(InMemoryChannelLayer):
    next_cleaning = 0.0

    async def new_channel(self, prefix: str = "specific.") -> str:
        # Channels draws from the global generator, which belongs to a partner's seeded step.
        return f"{prefix}inmemory!{uuid.uuid4().hex}"

    def _clean_expired(self) -> None:
        # Channels would look through every socket's queue twice for each message.
        if time.monotonic() >= self.next_cleaning:
            self.next_cleaning = time.monotonic() + self.expiry
            super()._clean_expired()
