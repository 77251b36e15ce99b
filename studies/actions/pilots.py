"""Sending bots through a study's draft, by the same actions as people."""

import time
from collections.abc import Iterator
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.datastructures import MultiValueDict

from parley.commands import Refused
from parley.jobs.actions import enqueue
from parley.jobs.running import run_due_jobs
from parley.people.models import Guest
from studies.actions.enrolment import enrol_test
from studies.actions.exits import leave
from studies.actions.log import log_act
from studies.actions.progress import current_place, flag_participant, submit
from studies.actions.publishing import checked_version
from studies.models import Participant, Pilot, Study
from studies.steps import kind_of
from studies.ways_out import WayOut

MAX_BOTS = 200
POLL_SECONDS = 0.05
MAX_SUBMISSIONS_AT_A_STOP = 30


@transaction.atomic
def start_pilot(study: Study, size: int, researcher: User | None) -> Pilot:
    """Enrol the bots, and queue a job for each. Takes the study's lock."""
    if not 1 <= size <= MAX_BOTS:
        raise Refused("invalid", f"A pilot has from 1 to {MAX_BOTS} participants.")
    version = checked_version(study)
    pilot = Pilot.objects.create(study=study)
    for number in range(size):
        bot = enrol_test(version, Guest.objects.create(), pilot=pilot)
        # In the study's scope, or a bot that runs its own due jobs could start itself again.
        if number == 0 or not _has_groups(bot):
            enqueue("studies.jobs.PilotBot", bot_job_key(bot), study.ownership, {"participant": bot.pk})
    log_act(study, researcher, "piloted", participants=size)
    return pilot


def bot_job_key(bot: Participant) -> str:
    return f"bot:{bot.token}"


def run_bot(bot: Participant) -> None:
    """Take the study to its end, running the partner's and the assistant's jobs if no worker does."""
    playing = [_turns_of(each) for each in played_with(bot)]
    while playing:
        did = {turns: next(turns, None) for turns in playing}
        playing = [turns for turns in playing if did[turns] is not None]
        if playing and not any(did.values()):
            time.sleep(POLL_SECONDS)


def played_with(bot: Participant) -> list[Participant]:
    """Bots that wait for each other take turns in one job, or they could fill every worker with waiting."""
    return list(Participant.objects.filter(pilot=bot.pilot_id)) if _has_groups(bot) else [bot]


def _has_groups(bot: Participant) -> bool:
    return any(kind_of(step).needs_group for step in bot.design.steps)


def _turns_of(bot: Participant) -> Iterator[bool]:
    """Each says whether a page was sent or a job was run."""
    rng = Random(f"{bot.design.rules.seed}:{bot.code}:bot")
    # Its time in the queue is no part of its duration.
    Participant.objects.filter(pk=bot.pk, position=0, way_out="").update(enrolled_at=timezone.now())
    submissions: list[int] = []
    while place := current_place(bot):
        data = kind_of(place.step).bot_turn(place, rng)
        if data is not None:
            submit(bot, place.visit.turn, MultiValueDict(data))
            submissions.append(place.visit.position)
            if submissions.count(place.visit.position) > MAX_SUBMISSIONS_AT_A_STOP:
                give_up_bot(bot, f'It could not get past "{place.step.name}".')
        yield run_due_jobs(bot.scope) > 0 or data is not None


def give_up_bot(bot: Participant, error: str) -> None:
    flag_participant(bot, "bot_failed", error)
    leave(bot, WayOut.REMOVED)
