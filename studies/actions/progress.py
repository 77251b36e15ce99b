"""Moving a participant through their plan. The server alone decides where they are."""

from django.db import transaction
from django.utils import timezone

from studies.actions.exits import leave, place_of
from studies.actions.locks import lock_participant
from studies.models import Participant, Visit
from studies.steps import kind_of
from studies.steps.base import FormData, Go, Place, Verdict
from studies.surveys.forms import SurveyForm
from studies.ways_out import WayOut


@transaction.atomic
def current_place(participant: Participant) -> Place | None:
    """Where they are, after passing any stop that has ended, or None if they have left. Takes their lock."""
    place = place_of(lock_participant(participant))
    return _follow(place, kind_of(place.step).settle(place)) if place else None


@transaction.atomic
def submit(participant: Participant, turn: str, data: FormData) -> Place | None:
    """Hand in a page, and return where they are then. Only the current turn counts. Takes their lock."""
    place = current_place(participant)
    if place is None or turn != place.visit.turn:
        return place
    _note_active(place.participant)
    return _follow(place, kind_of(place.step).submit(place, data), has_changed=True)


@transaction.atomic
def save_draft(participant: Participant, turn: str, data: FormData) -> None:
    """Keep answers that are not handed in yet, so that a reload loses none. Takes their lock."""
    place = place_of(lock_participant(participant))
    if place and turn == place.visit.turn:
        place.visit.draft = SurveyForm(place.stop.items, data).as_draft()
        place.visit.save(update_fields=["draft"])
        _note_active(place.participant)


def note_seen(participant: Participant) -> None:
    Participant.objects.filter(pk=participant.pk, way_out="").update(seen_at=timezone.now())


@transaction.atomic
def flag_participant(participant: Participant, flag: str, cause: str) -> None:
    """Record a departure from the design for the export. A flag keeps its first cause. Takes their lock."""
    participant = lock_participant(participant)
    if participant.way_out != WayOut.WITHDRAWN:
        participant.flags.setdefault(flag, cause)
        participant.save(update_fields=["flags"])


def arrive(participant: Participant) -> Place | None:
    """Open the stop at the participant's position. Needs their lock."""
    if participant.position == len(participant.plan):
        leave(participant, WayOut.DONE)
        participant.refresh_from_db(fields=["way_out", "left_at"])
        return None
    stop = participant.plan[participant.position]
    visit = Visit.objects.create(
        participant=participant,
        position=participant.position,
        step=stop.step.name,
        levels=stop.levels,
        round_number=stop.round_number,
        round_position=stop.round_position,
        started_at=timezone.now(),
    )
    place = Place(participant, stop, visit)
    return _follow(place, kind_of(stop.step).settle(place))


def _follow(place: Place, verdict: Verdict, *, has_changed: bool = False) -> Place | None:
    participant, visit = place.participant, place.visit
    if verdict == Go.STAY:
        if has_changed:
            visit.save()
        return place
    visit.draft, visit.finished_at = {}, timezone.now() if verdict == Go.NEXT else None
    visit.save()
    if isinstance(verdict, WayOut):
        leave(participant, verdict)
        participant.refresh_from_db(fields=["way_out", "left_at"])
        return None
    participant.position += 1
    participant.active_at = max(filter(None, [participant.active_at, kind_of(place.step).last_active(place)]))
    participant.save(update_fields=["position", "active_at"])
    return arrive(participant)


def _note_active(participant: Participant) -> None:
    participant.active_at = participant.seen_at = timezone.now()
    participant.save(update_fields=["active_at", "seen_at"])
