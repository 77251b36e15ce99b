"""Putting what a researcher does on a room's page into the study's log."""

from typing import Any

from django.contrib.auth.models import User

from mediation.rooms.api import Room
from studies.actions.log import log_act_on
from studies.lobby.models import Seating
from studies.step_kind import CurrentStep


def log_room_act(
    room: Room, researcher: User, kind: str, value: dict[str, Any], parties: list[str], **_: Any
) -> None:
    roles = [room.setup.party_ids.index(party) for party in parties]
    for seating in Seating.objects.filter(meeting__room=room, role__in=roles):
        visit, person = seating.visit, seating.visit.participant
        log_act_on(CurrentStep(person, person.plan[visit.position], visit), researcher, kind, **value)
