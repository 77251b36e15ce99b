"""Moving a participant through their plan. The server alone decides where they are."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from parley.live.actions import add_flag
from studies.actions.exits import leave, stored_step
from studies.actions.locks import lock_participant
from studies.exit_statuses import ExitStatus
from studies.models import Participant, Visit
from studies.piping.showing import form_at, is_skipped
from studies.step_kind import CurrentStep, FormData, Transition, Verdict, kind_of

# A page that follows a form at once need not say again that it is open.
SEEN_EVERY = timedelta(seconds=2)


@transaction.atomic
def current_step(participant: Participant) -> CurrentStep | None:
    """Where they are, after passing any stop that has ended, or None if they have left. Takes their lock."""
    return _settled(participant)


@transaction.atomic
def submit(participant: Participant, turn: str, data: FormData) -> CurrentStep | None:
    """Hand in a page, and return where they are then. Only the current turn counts. Takes their lock."""
    current = _settled(participant)
    if current is None or turn != current.visit.turn:
        return current
    _note_active(current.participant)
    return _follow(current, kind_of(current.step).submit(current, data), has_changed=True)


@transaction.atomic
def save_draft(participant: Participant, turn: str, data: FormData) -> None:
    """Keep answers that are not handed in yet, so that a reload loses none. Takes their lock."""
    current = stored_step(lock_participant(participant))
    if current and turn == current.visit.turn:
        current.visit.draft = form_at(current, data).as_draft()
        current.visit.save(update_fields=["draft"])
        _note_active(current.participant)


def note_seen(participant: Participant) -> None:
    now = timezone.now()
    if participant.seen_at is None or now - participant.seen_at > SEEN_EVERY:
        Participant.objects.filter(pk=participant.pk, exit_status="").update(seen_at=now)


@transaction.atomic
def flag_participant(participant: Participant, flag: str, cause: str) -> None:
    """Record a departure from the design for the export. A flag keeps its first cause. Takes their lock."""
    participant = lock_participant(participant)
    if participant.exit_status != ExitStatus.WITHDRAWN:
        add_flag(participant, flag, cause)


def arrive(participant: Participant) -> CurrentStep | None:
    """Open the stop at the participant's position. Needs their lock."""
    while participant.position < len(participant.plan) and is_skipped(participant):
        participant.position += 1
        participant.save(update_fields=["position"])
    if participant.position == len(participant.plan):
        leave(participant, ExitStatus.DONE)
        participant.refresh_from_db(fields=["exit_status", "left_at"])
        return None
    planned = participant.plan[participant.position]
    visit = Visit.objects.create(
        participant=participant,
        position=participant.position,
        step=planned.step.name,
        levels=planned.levels,
        round_number=planned.round_number,
        round_position=planned.round_position,
        started_at=timezone.now(),
    )
    current = CurrentStep(participant, planned, visit)
    return _follow(current, kind_of(planned.step).settle(current))


def _settled(participant: Participant) -> CurrentStep | None:
    current = stored_step(lock_participant(participant))
    return _follow(current, kind_of(current.step).settle(current)) if current else None


def _follow(current: CurrentStep, verdict: Verdict, *, has_changed: bool = False) -> CurrentStep | None:
    participant, visit = current.participant, current.visit
    if verdict == Transition.STAY:
        if has_changed:
            visit.save()
        return current
    visit.draft, visit.finished_at = {}, timezone.now() if verdict == Transition.NEXT else None
    visit.save()
    if isinstance(verdict, ExitStatus):
        leave(participant, verdict)
        participant.refresh_from_db(fields=["exit_status", "left_at"])
        return None
    participant.position += 1
    participant.active_at = max(
        filter(None, [participant.active_at, kind_of(current.step).last_active(current)])
    )
    participant.save(update_fields=["position", "active_at"])
    return arrive(participant)


def _note_active(participant: Participant) -> None:
    participant.active_at = participant.seen_at = timezone.now()
    participant.save(update_fields=["active_at", "seen_at"])
