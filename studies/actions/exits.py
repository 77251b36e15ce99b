"""The one way to leave a study."""

from django.db import transaction
from django.utils import timezone

from parley.jobs.actions import enqueue
from studies.actions.locks import lock_participant
from studies.models import Participant
from studies.signals import participant_left
from studies.steps import kind_of
from studies.steps.base import Place
from studies.ways_out import WayOut


def place_of(participant: Participant) -> Place | None:
    """Where the row says that they are. `current_place` first passes the stops that have ended."""
    if participant.way_out or participant.position == len(participant.plan):
        return None
    visit = participant.visits.select_related("session").get(position=participant.position)
    return Place(participant, participant.plan[participant.position], visit)


@transaction.atomic
def leave(participant: Participant, way_out: WayOut) -> bool:
    """End their part, and say whether this call did. Takes their lock.

    The first way out stands, except that anyone can still withdraw. All but `DONE` free the place.
    """
    participant = lock_participant(participant)
    if participant.way_out == way_out or (participant.way_out and way_out != WayOut.WITHDRAWN):
        return False
    place = place_of(participant)
    participant.way_out, participant.left_at = way_out, timezone.now()
    participant.save(update_fields=["way_out", "left_at"])
    if place:
        kind_of(place.step).abandon(place)
    participant_left.send(Participant, participant=participant)
    if way_out == WayOut.WITHDRAWN:
        arguments = {"participant": participant.pk}
        enqueue("studies.jobs.Erase", f"erase:{participant.token}", participant.study.ownership, arguments)
    return True
