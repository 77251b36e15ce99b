"""Freeing the place of somebody who has gone."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from parley.jobs.actions import enqueue
from studies.actions.exits import leave
from studies.actions.progress import current_place
from studies.models import Participant
from studies.steps import kind_of
from studies.steps.base import Place
from studies.ways_out import WayOut


def last_active(place: Place) -> datetime:
    return max(filter(None, [place.participant.active_at, kind_of(place.step).last_active(place)]))


def queue_idle_check(participant: Participant, since: datetime) -> None:
    due = since + timedelta(minutes=participant.design.rules.idle_minutes)
    key = f"idle:{participant.token}:{due.timestamp()}"
    enqueue(
        "studies.jobs.IdleCheck", key, participant.ownership, {"participant": participant.pk}, run_after=due
    )


@transaction.atomic
def time_out_if_idle(participant: Participant) -> None:
    """Takes their lock."""
    place = current_place(participant)
    if place is None:
        return
    participant, since = place.participant, last_active(place)
    if timezone.now() < since + timedelta(minutes=participant.design.rules.idle_minutes):
        queue_idle_check(participant, since)
    elif all(kind_of(stop.step).asks_nothing for stop in participant.plan[participant.position :]):
        leave(participant, WayOut.DONE)
    else:
        leave(participant, WayOut.TIMED_OUT)
