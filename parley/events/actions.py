"""Writing events."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction

from parley.events.broadcast import broadcast
from parley.events.models import Event, Stream
from parley.statements import insert, select, update


class News(NamedTuple):
    """An event that has no number yet.

    A page's `LiveState` understands two keys of `data`: "set" replaces entries of its state, and
    "add" appends one item with an "id" to each list that it names.
    """

    audience: str
    kind: str
    data: dict[str, Any]


@transaction.atomic(savepoint=False)
def emit(stream_id: UUID, news: Sequence[News]) -> None:
    """Store events in the caller's transaction, and push them after it commits.

    It takes the stream's lock, so take the lock of a session or a room first.
    """
    streams = select(Stream, pk=stream_id, for_update=True)
    if not streams:
        raise Stream.DoesNotExist
    last = streams[0].last_number
    events = [
        Event(stream_id=stream_id, number=number, **item._asdict())
        for number, item in enumerate(news, last + 1)
    ]
    for event in events:
        insert(event)
    update(Stream, {"pk": stream_id}, last_number=last + len(events))
    transaction.on_commit(lambda: broadcast(stream_id, [event.as_message() for event in events]))


def cursor_of(stream_id: UUID) -> int:
    """Read this before a page's state: an event seen twice does no harm, but a missed one does."""
    return Stream.objects.values_list("last_number", flat=True).get(pk=stream_id)
