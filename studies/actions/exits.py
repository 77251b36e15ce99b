"""The one way to leave a study."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from parley.jobs.actions import enqueue
from studies.actions.locks import lock_participant
from studies.exit_statuses import ExitStatus
from studies.models import Participant
from studies.signals import participant_left
from studies.step_kind import CurrentStep, kind_of


def stored_step(participant: Participant) -> CurrentStep | None:
    """Where the row says that they are. `current_step` first passes the stops that have ended."""
    if participant.exit_status or participant.position == len(participant.plan):
        return None
    visit = participant.visits.get(position=participant.position)
    return CurrentStep(participant, participant.plan[participant.position], visit)


@transaction.atomic
def leave(participant: Participant, exit_status: ExitStatus, *, at: datetime | None = None) -> bool:
    """End their part, and say whether this call did. Takes their lock.

    The first way out stands, except that anyone can still withdraw. All but `DONE` free the place.
    """
    participant = lock_participant(participant)
    if participant.exit_status == exit_status or (
        participant.exit_status and exit_status != ExitStatus.WITHDRAWN
    ):
        return False
    current = stored_step(participant)
    participant.exit_status, participant.left_at = exit_status, at or timezone.now()
    participant.save(update_fields=["exit_status", "left_at"])
    if current:
        kind_of(current.step).abandon(current)
    participant_left.send(Participant, participant=participant)
    if exit_status == ExitStatus.WITHDRAWN:
        arguments = {"participant": participant.pk}
        enqueue("studies.jobs.Erase", f"erase:{participant.token}", participant.study.ownership, arguments)
    return True
