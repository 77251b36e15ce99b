"""Queueing a room's jobs. Each function needs the room's lock, and the caller saves the room."""

import uuid
from datetime import datetime, timedelta
from random import Random
from typing import Any

from django.utils import timezone

from mediation.models import Room
from mediation.scenarios.schema import MEDIATOR
from parley.jobs.actions import enqueue

PARTIES, JUDGE = "parties", "judge"
JOBS = {MEDIATOR: "MediatorTurn", PARTIES: "PartyTurn", JUDGE: "Tracking"}
BEAT_SECONDS = 3.0
RULES_THINK_SECONDS = 2.0


def wake_everyone(room: Room) -> None:
    for role in JOBS:
        wake(room, role)


def wake(room: Room, role: str, **arguments: Any) -> None:
    """Have a role look at the talk, unless it has a job already: that one looks again when it is done."""
    if role not in room.busy_roles and (when := _next_look(room, role)):
        room.busy_roles = [*room.busy_roles, role]
        _queue(room, JOBS[role], when, arguments)


def release(room: Room, role: str) -> None:
    room.busy_roles = [other for other in room.busy_roles if other != role]


def start_clock(room: Room) -> None:
    _queue(room, "Beat", next_beat(room), {})


def next_beat(room: Room) -> datetime:
    pause = timedelta(seconds=min(BEAT_SECONDS, room.setup.silence_seconds / 2))
    return min(timezone.now() + pause, room.deadline)


def _next_look(room: Room, role: str) -> datetime | None:
    now, setup = timezone.now(), room.setup
    if role == JUDGE:
        return now
    if not room.is_open:
        return None
    if role == PARTIES:
        pause = setup.pace_seconds * Random(f"{room.seed} {room.turn_count}").uniform(0.6, 1.4)
        return now + timedelta(seconds=pause) if room.seats.filter(is_simulated=True).exists() else None
    if setup.mediator == "none":
        return None
    # A model takes seconds to answer. Rules would answer before anyone had read the message.
    if setup.mediator_model is None or setup.mediator == "placebo":
        now += timedelta(seconds=min(RULES_THINK_SECONDS, setup.pace_seconds))
    last = room.messages.filter(speaker=MEDIATOR).values_list("created_at", flat=True).last()
    return max(now, last + timedelta(seconds=setup.mediator_gap_seconds)) if last else now


def _queue(room: Room, work: str, when: datetime, arguments: dict[str, Any]) -> None:
    key = f"room:{room.pk.hex}:{work}:{uuid.uuid4().hex[:12]}"
    enqueue(f"mediation.rooms.jobs.{work}", key, room.ownership, {"room": str(room.pk), **arguments}, when)
