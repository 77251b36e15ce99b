"""The heartbeat that a process's sockets share."""

import json
from contextlib import AsyncExitStack

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator
from django.db import OperationalError, transaction

from parley.asgi import application
from parley.events import actions, consumers
from parley.events.actions import NewEvent, emit
from parley.events.consumers import GuestConsumer
from parley.events.models import Listener, Stream
from parley.people import presence
from parley.people.guests import COOKIE, cookie_value
from parley.people.models import Guest, Presence
from tests.performance.test_queries import statements

pytestmark = pytest.mark.django_db(transaction=True)

QUIET = {"cursor": 0, "events": []}
PATIENCE = 60


@pytest.fixture
def listeners():
    return [
        Listener.objects.create(
            stream=Stream.objects.create(), guest=Guest.objects.create(), audience="seat:0"
        )
        for _ in range(3)
    ]


@async_to_sync
async def with_sockets(listeners, steps):
    async with AsyncExitStack() as stack:
        sockets = []
        for listener in listeners:
            cookie = f"{COOKIE}={cookie_value(listener.guest)}".encode()
            headers = [(b"origin", b"http://localhost"), (b"host", b"localhost"), (b"cookie", cookie)]
            socket = WebsocketCommunicator(application, f"/ws/streams/{listener.stream_id}/", headers)
            assert (await socket.connect(PATIENCE))[0]
            stack.push_async_callback(socket.disconnect, timeout=PATIENCE)
            assert await socket.receive_json_from(PATIENCE) == QUIET
            sockets.append(socket)
        return await steps(sockets)


async def after_a_beat(sockets):
    """Each socket's frame, or None if it was closed."""
    await GuestConsumer.beat(list(GuestConsumer.open_sockets))
    return [json.loads((await socket.receive_output(PATIENCE)).get("text", "null")) for socket in sockets]


def test_a_beat_keeps_everyone_present_in_two_statements(listeners):
    guests = {listener.guest_id for listener in listeners}

    @sync_to_async
    def check_in(sockets):
        Presence.objects.all().delete()
        with transaction.atomic():
            assert statements(lambda: GuestConsumer.check_in(list(GuestConsumer.open_sockets))) == [
                "SELECT listener",
                "INSERT presence",
            ]
        return presence.connected(guests)

    assert with_sockets(listeners, check_in) == guests
    assert not Presence.objects.exists()
    assert not GuestConsumer.open_sockets


def test_a_beat_delivers_a_lost_event_and_closes_a_socket_that_may_no_longer_listen(listeners, monkeypatch):
    monkeypatch.setattr(actions, "broadcast", lambda *lost: None)

    @transaction.atomic
    def meanwhile():
        emit(listeners[0].stream_id, [NewEvent("seat:0", "mine", {}), NewEvent("seat:1", "theirs", {})])
        listeners[1].delete()

    async def steps(sockets):
        await sync_to_async(meanwhile)()
        return await after_a_beat(sockets)

    mine = {"number": 1, "audience": "seat:0", "kind": "mine", "data": {}}
    assert with_sockets(listeners, steps) == [{"cursor": 2, "events": [mine]}, None, QUIET]


def test_without_the_database_a_beat_sends_the_pages_to_reconnect(listeners, monkeypatch):
    def fail(guests):
        raise OperationalError("The database is down.")

    async def steps(sockets):
        monkeypatch.setattr(presence, "note_present", fail)
        return await after_a_beat(sockets)

    assert with_sockets(listeners, steps) == [None] * 3


def test_beats_go_on_for_more_sockets_than_one_query_serves(listeners, monkeypatch):
    monkeypatch.setattr(consumers, "HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(consumers, "SOCKETS_A_QUERY", 2)

    async def steps(sockets):
        return [await socket.receive_json_from(PATIENCE) for socket in sockets * 2]

    assert with_sockets(listeners, steps) == [QUIET] * 6
