"""Freeing the place of somebody who has gone."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from parley.health.outages import time_lost
from parley.jobs.actions import enqueue
from studies.actions.exits import leave
from studies.actions.progress import current_step
from studies.exit_statuses import ExitStatus
from studies.models import Participant
from studies.step_kind import CurrentStep, kind_of


def last_active(current: CurrentStep) -> datetime:
    return max(filter(None, [current.participant.active_at, kind_of(current.step).last_active(current)]))


def time_out_after(participant: Participant, since: datetime) -> datetime:
    usual = since + timedelta(minutes=participant.design.rules.idle_minutes)
    return max(usual, participant.kept_until or usual)


def queue_idle_check(participant: Participant, since: datetime) -> None:
    _queue_check(participant, time_out_after(participant, since))


def _queue_check(participant: Participant, due: datetime) -> None:
    key = f"idle:{participant.token}:{due.timestamp()}"
    enqueue(
        "studies.jobs.IdleCheck", key, participant.ownership, {"participant": participant.pk}, run_after=due
    )


@transaction.atomic
def time_out_if_idle(participant: Participant) -> None:
    """Takes their lock."""
    current = current_step(participant)
    if current is None:
        return
    participant, since = current.participant, last_active(current)
    due = time_out_after(participant, since)
    due += time_lost(since, due)
    if timezone.now() < due:
        _queue_check(participant, due)
    elif all(kind_of(planned.step).asks_nothing for planned in participant.plan[participant.position :]):
        leave(participant, ExitStatus.DONE, at=since)
    else:
        leave(participant, ExitStatus.TIMED_OUT)
