"""Sockets that push a stream's events in order, and take no commands."""

import asyncio
import json
import logging
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.contrib.auth.models import User

from parley.events.broadcast import group_of, note_server_loop
from parley.events.models import EVERYONE, Event, Listener, Stream
from parley.people import presence
from parley.people.guests import guest_id_in
from parley.people.scopes import visible_to

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 10


class StreamConsumer(AsyncJsonWebsocketConsumer):
    """Each frame is {"cursor": n, "events": [...]}. A heartbeat is a frame that may hold no event."""

    heartbeat: asyncio.Task[None] | None = None

    def authorize(self) -> bool:
        """Whether this socket may listen. Asked on connecting, and again at each heartbeat."""
        raise NotImplementedError

    def may_hear(self, audience: str) -> bool:
        raise NotImplementedError

    async def connect(self) -> None:
        self.stream_id: UUID = self.scope["url_route"]["kwargs"]["stream_id"]
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", ["0"])[0]
        is_cursor = after.isdecimal() and len(after) < 10
        if not is_cursor or not await database_sync_to_async(self.authorize)():
            await self.close()
            return
        self.cursor = int(after)
        self.sending = asyncio.Lock()
        note_server_loop()
        await self.accept()
        await self.join_group()
        await self.catch_up()
        self.heartbeat = asyncio.create_task(self.beat())

    async def disconnect(self, code: int) -> None:
        if self.heartbeat:
            self.heartbeat.cancel()
            await self.channel_layer.group_discard(group_of(self.stream_id), self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await self.close()

    async def stream_events(self, message: dict[str, str]) -> None:
        async with self.sending:
            events = [event for event in json.loads(message["events"]) if event["number"] > self.cursor]
            if events and events[0]["number"] != self.cursor + 1:
                events = await self.stored_events()
            if events:
                await self.forward(events, even_if_empty=False)

    async def beat(self) -> None:
        try:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            while await database_sync_to_async(self.authorize)():
                # Joining again mends a group that Redis has forgotten.
                await self.join_group()
                await self.catch_up()
                await asyncio.sleep(HEARTBEAT_SECONDS)
        except Exception as error:
            logger.warning("A socket is closed, so that its page reconnects: %s", error)
        await self.close()

    async def join_group(self) -> None:
        await self.channel_layer.group_add(group_of(self.stream_id), self.channel_name)

    async def catch_up(self) -> None:
        async with self.sending:
            await self.forward(await self.stored_events(), even_if_empty=True)

    @database_sync_to_async
    def stored_events(self) -> list[dict[str, Any]]:
        events = Event.objects.filter(stream_id=self.stream_id, number__gt=self.cursor).order_by("number")
        return [event.as_message() for event in events]

    async def forward(self, events: list[dict[str, Any]], *, even_if_empty: bool) -> None:
        if events:
            self.cursor = events[-1]["number"]
        audible = [event for event in events if self.may_hear(event["audience"])]
        # A long backlog in one frame would pass the server's limit.
        for event in audible[:-1]:
            await self.send_json({"cursor": event["number"], "events": [event]})
        if audible or even_if_empty:
            await self.send_json({"cursor": self.cursor, "events": audible[-1:]})


class GuestConsumer(StreamConsumer):
    def authorize(self) -> bool:
        guest_id = guest_id_in(self.scope["cookies"])
        if guest_id is None:
            return False
        listener = Listener.objects.filter(stream_id=self.stream_id, guest_id=guest_id).first()
        if listener is None:
            return False
        self.audience = listener.audience
        presence.note_present(guest_id, self.channel_name)
        return True

    def may_hear(self, audience: str) -> bool:
        return audience in (EVERYONE, self.audience)

    async def disconnect(self, code: int) -> None:
        if self.heartbeat:
            await database_sync_to_async(presence.note_gone)(self.channel_name)
        await super().disconnect(code)


class WatcherConsumer(StreamConsumer):
    """A researcher, who hears every audience of a stream that they may see."""

    def authorize(self) -> bool:
        user = User.objects.filter(pk=self.scope["user"].pk).first()
        return user is not None and visible_to(user, Stream.objects.filter(pk=self.stream_id)).exists()

    def may_hear(self, audience: str) -> bool:
        return True
