"""Sockets that push a stream's events in order, and take no commands."""

import asyncio
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, ClassVar, Self
from urllib.parse import parse_qs
from uuid import UUID

from autobahn.exception import Disconnected
from channels.consumer import get_handler_name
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
SOCKETS_A_QUERY = 250

# By default all sockets share one thread, which on a busy server falls ever further behind.
in_a_thread = partial(database_sync_to_async, thread_sensitive=False)


class StreamConsumer(AsyncJsonWebsocketConsumer):
    """Each frame is {"cursor": n, "events": [...]}. A heartbeat is a frame that may hold no event.

    A process's sockets of one kind share a heartbeat, so that people who are only thinking cost few queries.
    """

    open_sockets: ClassVar[set[Self]]
    heartbeat: ClassVar[asyncio.Task[None] | None] = None

    def __init_subclass__(cls) -> None:
        cls.open_sockets = set()

    @classmethod
    def check_in(cls, sockets: Sequence[Self]) -> dict[Self, int]:
        """Those that may listen, with their streams' last numbers. Asked on connecting and at each beat."""
        raise NotImplementedError

    def may_hear(self, audience: str) -> bool:
        raise NotImplementedError

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self.open_sockets.discard(self)

    async def connect(self) -> None:
        self.stream_id: UUID = self.scope["url_route"]["kwargs"]["stream_id"]
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", ["0"])[0]
        is_cursor = after.isdecimal() and len(after) < 10
        if not is_cursor or not await in_a_thread(self.check_in)([self]):
            await self.close()
            return
        self.cursor = int(after)
        self.sending = asyncio.Lock()
        note_server_loop()
        await self.accept()
        await self.channel_layer.group_add(group_of(self.stream_id), self.channel_name)
        await self.catch_up(is_behind=True)
        self.open_sockets.add(self)
        self.start_heartbeat()

    async def dispatch(self, message: Any) -> None:
        # Channels would first visit that one thread.
        await getattr(self, get_handler_name(message))(message)

    async def disconnect(self, code: int) -> None:
        if self in self.open_sockets:
            self.open_sockets.remove(self)
            await self.leave()

    async def leave(self) -> None:
        await self.channel_layer.group_discard(group_of(self.stream_id), self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await self.close()

    async def send_json(self, content: Any, close: bool = False) -> None:
        # The browser has just left, and the message that says so is next.
        with suppress(Disconnected):
            await super().send_json(content, close)

    async def stream_events(self, message: dict[str, str]) -> None:
        async with self.sending:
            events = [event for event in json.loads(message["events"]) if event["number"] > self.cursor]
            if events and events[0]["number"] != self.cursor + 1:
                events = await self.stored_events()
            if events:
                await self.forward(events, even_if_empty=False)

    @classmethod
    def start_heartbeat(cls) -> None:
        if cls.heartbeat is None or cls.heartbeat.done():
            cls.heartbeat = asyncio.create_task(cls.beat_while_open())

    @classmethod
    async def beat_while_open(cls) -> None:
        while cls.open_sockets:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            due = list(cls.open_sockets)
            for start in range(0, len(due), SOCKETS_A_QUERY):
                await cls.beat([s for s in due[start : start + SOCKETS_A_QUERY] if s in cls.open_sockets])

    @classmethod
    async def beat(cls, sockets: Sequence[Self]) -> None:
        unserved = set(sockets)
        try:
            for socket, last_number in (await in_a_thread(cls.check_in)(sockets)).items():
                await socket.catch_up(is_behind=last_number > socket.cursor)
                unserved.remove(socket)
        except Exception as error:
            logger.warning("%d sockets are closed, so that their pages reconnect: %s", len(unserved), error)
        await asyncio.gather(*(socket.close() for socket in unserved), return_exceptions=True)

    async def catch_up(self, *, is_behind: bool) -> None:
        async with self.sending:
            await self.forward(await self.stored_events() if is_behind else [], even_if_empty=True)

    @in_a_thread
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
    audience: str

    @cached_property
    def guest_id(self) -> UUID | None:
        return guest_id_in(self.scope["cookies"])

    @classmethod
    def check_in(cls, sockets: Sequence[Self]) -> dict[Self, int]:
        listeners = Listener.objects.filter(stream_id__in=[s.stream_id for s in sockets if s.guest_id])
        columns = listeners.values_list("stream_id", "guest_id", "audience", "stream__last_number")
        rights = {(stream, guest): (audience, number) for stream, guest, audience, number in columns}
        last_numbers, present = {}, {}
        for socket in sockets:
            if socket.guest_id and (right := rights.get((socket.stream_id, socket.guest_id))):
                socket.audience, last_numbers[socket] = right
                present[socket.channel_name] = socket.guest_id
        presence.note_present(present)
        return last_numbers

    def may_hear(self, audience: str) -> bool:
        return audience in (EVERYONE, self.audience)

    async def leave(self) -> None:
        await in_a_thread(presence.note_gone)(self.channel_name)
        await super().leave()


class WatcherConsumer(StreamConsumer):
    """A researcher, who hears every audience of a stream that they may see."""

    @classmethod
    def check_in(cls, sockets: Sequence[Self]) -> dict[Self, int]:
        return {socket: stream.last_number for socket in sockets if (stream := socket.visible_stream())}

    def visible_stream(self) -> Stream | None:
        user = User.objects.filter(pk=self.scope["user"].pk).first()
        return visible_to(user, Stream.objects.filter(pk=self.stream_id)).first() if user else None

    def may_hear(self, audience: str) -> bool:
        return True
