"""Who has a socket open."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from parley.people.models import Presence

# Three missed heartbeats of a socket.
GONE_AFTER = timedelta(seconds=30)


def note_present(guests_by_channel: Mapping[str, UUID]) -> None:
    now = timezone.now()
    Presence.objects.bulk_create(
        [
            Presence(guest_id=guest, channel=channel, seen_at=now)
            for channel, guest in guests_by_channel.items()
        ],
        update_conflicts=True,
        unique_fields=["channel"],
        update_fields=["seen_at"],
    )


def note_gone(channel: str) -> None:
    stale = Presence.objects.filter(seen_at__lt=timezone.now() - GONE_AFTER)
    (stale | Presence.objects.filter(channel=channel)).delete()


def connected(guest_ids: Iterable[UUID]) -> set[UUID]:
    recent = Presence.objects.filter(guest_id__in=guest_ids, seen_at__gte=timezone.now() - GONE_AFTER)
    return set(recent.values_list("guest_id", flat=True))
