"""Sending bots through a study's draft, by the same actions as people."""

import time
from collections.abc import Callable, Iterator

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.datastructures import MultiValueDict

from parley.commands import Refused
from parley.jobs.actions import enqueue
from parley.jobs.running import run_due_jobs
from parley.languages import speaking
from parley.llm.budgets import set_budget
from parley.people.models import Guest
from studies.actions.enrolment import enrol_test
from studies.actions.exits import leave
from studies.actions.log import log_act
from studies.actions.progress import current_step, flag_participant, submit
from studies.actions.publishing import checked_version
from studies.bots import Bot
from studies.design.simulation import Simulation
from studies.exit_statuses import ExitStatus
from studies.models import Participant, Pilot, Study
from studies.step_kind import CurrentStep, kind_of

MAX_BOTS = 200
POLL_SECONDS = 0.05
MAX_SUBMISSIONS_AT_A_STOP = 30
SIMULATED_TOKENS = 1_000_000

Player = Callable[[CurrentStep, Bot], dict[str, list[str]] | None]


@transaction.atomic
def start_pilot(
    study: Study, size: int, researcher: User | None, simulation: Simulation | None = None
) -> Pilot:
    """Enrol the bots, and queue a job for each. Takes the study's lock."""
    if not 1 <= size <= MAX_BOTS:
        raise Refused("invalid", f"A pilot has from 1 to {MAX_BOTS} participants.")
    version = checked_version(study)
    simulation = simulation or Simulation()
    levels = {(factor.name, level.name) for factor in version.design.factors for level in factor.levels}
    if (effect := simulation.effect) and (effect.factor, effect.level) not in levels:
        known = ", ".join(f"{factor}={level}" for factor, level in sorted(levels)) or "none"
        raise Refused("invalid", f"The study has no level {effect.factor}={effect.level}. It has: {known}.")
    pilot = Pilot.objects.create(
        study=study, simulation=simulation.model_dump(mode="json", exclude_defaults=True)
    )
    for number in range(size):
        bot = enrol_test(version, Guest.objects.create(), pilot=pilot)
        if simulation.model:
            # Playing the person would use up what is meant for their assistant. The study's caps still hold.
            set_budget(bot.ownership, max_cost=None, max_tokens=SIMULATED_TOKENS)
        # In the study's scope, or a bot that runs its own due jobs could start itself again.
        if number == 0 or not _has_groups(bot):
            enqueue("studies.jobs.PilotBot", bot_job_key(bot), study.ownership, {"participant": bot.pk})
    log_act(study, researcher, "piloted", participants=size)
    return pilot


def bot_job_key(bot: Participant) -> str:
    return f"bot:{bot.token}"


def run_bot(bot: Participant, cast: Callable[[Participant], Player] = lambda bot: _by_rules) -> None:
    """Take the study to its end, running the partner's and the assistant's jobs if no worker does."""
    playing = [_turns_of(each, cast(each)) for each in played_with(bot)]
    while playing:
        with speaking(bot.design.rules.language):
            did = {turns: next(turns, None) for turns in playing}
        playing = [turns for turns in playing if did[turns] is not None]
        if playing and not any(did.values()):
            time.sleep(POLL_SECONDS)


def played_with(bot: Participant) -> list[Participant]:
    """Bots that wait for each other take turns in one job, or they could fill every worker with waiting."""
    return list(Participant.objects.filter(pilot=bot.pilot_id)) if _has_groups(bot) else [bot]


def _has_groups(bot: Participant) -> bool:
    return any(kind_of(step).needs_group for step in bot.design.steps)


def _by_rules(current: CurrentStep, rng: Bot) -> dict[str, list[str]] | None:
    return kind_of(current.step).bot_turn(current, rng)


def _turns_of(bot: Participant, play: Player) -> Iterator[bool]:
    """Each says whether a page was sent or a job was run."""
    rng = Bot(f"{bot.design.rules.seed}:{bot.code}:bot")
    effect = Simulation(**bot.pilot.simulation).effect if bot.pilot else None
    own_lean = rng.gauss(0, 1) if effect else 0
    # Its time in the queue is no part of its duration.
    Participant.objects.filter(pk=bot.pk, position=0, exit_status="").update(enrolled_at=timezone.now())
    submissions: list[int] = []
    while current := current_step(bot):
        if effect:
            rng.lean = own_lean + effect.size * (current.planned.levels.get(effect.factor) == effect.level)
        data = play(current, rng)
        if data is not None:
            submit(bot, current.visit.turn, MultiValueDict(data))
            submissions.append(current.visit.position)
            if submissions.count(current.visit.position) > MAX_SUBMISSIONS_AT_A_STOP:
                give_up_bot(bot, f'It could not get past "{current.step.name}".')
        yield run_due_jobs(bot.scope) > 0 or data is not None


def give_up_bot(bot: Participant, error: str) -> None:
    flag_participant(bot, "bot_failed", error)
    leave(bot, ExitStatus.REMOVED)
