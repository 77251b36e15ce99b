import json

import pytest
from django.db import transaction
from websockets.sync.client import connect

from parley.events.actions import NewEvent, emit
from parley.events.models import Event, Stream
from parley.people.guests import COOKIE, cookie_value
from tests.desks import BEST, sit_down
from tests.races import at_once

pytestmark = pytest.mark.services


def test_concurrent_events_get_consecutive_numbers(transactional_db):
    stream = Stream.objects.create()

    @transaction.atomic
    def write():
        emit(stream.pk, [NewEvent("*", "note", {})] * 2)

    assert at_once(*[write] * 6) == [None] * 6
    assert sorted(Event.objects.values_list("number", flat=True)) == list(range(1, 13))


def test_a_socket_fills_the_gap_that_a_lost_broadcast_leaves(server):
    desk = sit_down()
    url = server.url.replace("http", "ws") + f"/ws/streams/{desk.session.stream_id}/?after=0"
    cookie = {"Cookie": f"{COOKIE}={cookie_value(desk.guest)}"}
    with connect(url, origin=server.url, additional_headers=cookie, proxy=None, open_timeout=60) as socket:
        assert json.loads(socket.recv(60)) == {"cursor": 0, "events": []}
        # This process cannot reach the server's channel layer, so only the partner's answer is broadcast.
        desk.move("offer", BEST)
        numbers = []
        while len(numbers) < 2:
            numbers += [event["number"] for event in json.loads(socket.recv(120))["events"]]
    assert numbers == [1, 2]
