"""Who is there. A seat or a ticket has a `seen_at`, which an open socket or a sign of life moves on."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from parley.health.outages import OUTAGE, is_down_or_just_back
from parley.people import presence

# Longer than a reload, and than the pause between two signs of life from a page with no socket.
AWAY_AFTER = timedelta(seconds=8)
# Somebody who has left others waiting this long when the time runs out was idle.
IDLE_AFTER = timedelta(seconds=30)
AWAY, IDLE = "away", "idle"


class Roll(NamedTuple):
    went_or_came: list[Any]
    # Away for longer than the grace period.
    gone: list[Any]


def was_outage(due: datetime) -> bool:
    """Whether a timer that was due then must blame nobody: it runs late, or nobody could reach the site."""
    return timezone.now() - due > OUTAGE or is_down_or_just_back()


def note_here(people: QuerySet[Any]) -> int:
    return people.update(seen_at=timezone.now())


def note_connected(people: QuerySet[Any], guest: str = "guest") -> None:
    note_here(people.filter(**{f"{guest}__in": presence.connected(people.values_list(guest, flat=True))}))


def call_the_roll(people: QuerySet[Any], due: datetime, grace_seconds: float | None) -> Roll:
    """Bring these `Attendee` rows up to date. Needs their activity's lock."""
    if was_outage(due):
        note_here(people)
    note_connected(people)
    now, roll = timezone.now(), Roll([], [])
    for person in people.all():
        if person.is_away != (now - person.seen_at > AWAY_AFTER):
            person.is_away = not person.is_away
            person.save(update_fields=["is_away"])
            roll.went_or_came.append(person)
        if grace_seconds is not None and now - person.seen_at >= timedelta(seconds=grace_seconds):
            roll.gone.append(person)
    return roll


def note_absences(people: QuerySet[Any], is_idle: Callable[[Any], bool]) -> list[Any]:
    """Record who is not there as it ends with no deal, and return them. Needs their activity's lock."""
    call_the_roll(people, timezone.now(), None)
    absent = [person for person in people.all() if person.is_away or is_idle(person)]
    for person in absent:
        person.absence = AWAY if person.is_away else IDLE
        person.save(update_fields=["absence"])
    return absent


def awaited(people: QuerySet[Any]) -> QuerySet[Any]:
    """Those who were away at the end, and have not been back. Their grace period runs on."""
    return people.filter(absence=AWAY, is_away=True)
