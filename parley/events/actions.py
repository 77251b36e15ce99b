"""Writing events."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import transaction

from parley.events.broadcast import broadcast
from parley.events.models import Event, Stream
from parley.statements import first, insert, update


class NewEvent(NamedTuple):
    """An event that has no number yet.

    A page's `LiveState` understands two keys of `data`: "set" replaces entries of its state, and
    "add" appends one item with an "id" to each list that it names.
    """

    audience: str
    kind: str
    data: dict[str, Any]


@transaction.atomic(savepoint=False)
def emit(stream_id: UUID, new_events: Sequence[NewEvent]) -> None:
    """Store events in the caller's transaction, and push them after it commits.

    It takes the stream's lock, so take the lock of a session or a room first.
    """
    stream = first(Stream, pk=stream_id, for_update=True)
    if stream is None:
        raise Stream.DoesNotExist
    last = stream.last_number
    events = [
        Event(stream_id=stream_id, number=number, **item._asdict())
        for number, item in enumerate(new_events, last + 1)
    ]
    for event in events:
        insert(event)
    update(Stream, {"pk": stream_id}, last_number=last + len(events))
    transaction.on_commit(lambda: broadcast(stream_id, [event.as_message() for event in events]))


def cursor_of(stream_id: UUID) -> int:
    """Read this before a page's state: an event seen twice does no harm, but a missed one does."""
    return Stream.objects.values_list("last_number", flat=True).get(pk=stream_id)


def live_page(
    stream_id: UUID, refresh_url: str, read_state: Callable[[], dict[str, Any]], *, is_watched: bool = False
) -> dict[str, Any]:
    """What a page's `LiveState` starts from. `read_state` reads afresh, to be as new as the cursor."""
    return {
        "cursor": cursor_of(stream_id),
        "state": read_state(),
        "now": round(time.time() * 1000),
        "socket": f"{settings.SUB_PATH}/ws/{'watch' if is_watched else 'streams'}/{stream_id}/",
        "refresh": refresh_url,
    }
