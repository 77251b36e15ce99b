"""The writes that every live activity needs. Call them in a transaction."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.dispatch import Signal
from django.utils import timezone

from parley.events.actions import NewEvent, emit
from parley.events.models import Event, Listener
from parley.live.models import Notice
from parley.people.models import Ownership
from parley.people.scopes import within
from parley.text import storable

ERASED = "[erased]"
# With `guest_id` and `stream_id`, under the activity's lock. A receiver only queues jobs.
seat_vacated = Signal()


def add_flag(row: Any, flag: str, cause: str = "") -> None:
    """Record a departure from the design. Needs the row's lock.

    A flag keeps its first cause. A room and its seats keep a list of names alone, as run files do.
    """
    if flag not in row.flags:
        is_list = isinstance(row.flags, list)
        row.flags = sorted([*row.flags, flag]) if is_list else row.flags | {flag: storable(cause)}
        row.save(update_fields=["flags"])


def send_notice(guest_id: UUID, ownership: Ownership, text: str, deadline: datetime | None = None) -> None:
    """A page with a socket shows it at once, and any other when it next asks."""
    Notice.objects.create(**vars(ownership), guest_id=guest_id, text=storable(text), deadline=deadline)
    if listener := Listener.objects.filter(guest_id=guest_id).order_by("pk").last():
        emit(listener.stream_id, [NewEvent(listener.audience, "notice", {})])


def mark_read(guest_id: UUID, **which: Any) -> None:
    Notice.objects.filter(guest_id=guest_id, read_at=None, **which).update(read_at=timezone.now())


def stop_listening(stream_id: UUID, audience: str) -> None:
    Listener.objects.filter(stream_id=stream_id, audience=audience).delete()


def erase_from_events(stream_id: UUID, kind: str, field: str, is_theirs: Callable[[Any], bool]) -> None:
    """Erase a field of one person's items, in the events that added them to pages."""
    for event in Event.objects.filter(stream_id=stream_id, kind=kind):
        for item in filter(is_theirs, event.data["add"].values()):
            item[field] = ERASED
            event.save(update_fields=["data"])


def hand_over(scope: str, old_guest_id: UUID, new_guest_id: UUID) -> None:
    """Give another browser all that one may open in this scope, and nothing else of its."""
    for label, scope_field in settings.PARLEY_GUEST_ROWS.items():
        rows = apps.get_model(label).objects.filter(within(scope, scope_field), guest=old_guest_id)
        rows.update(guest=new_guest_id)
