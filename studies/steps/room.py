from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from random import Random
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User

from mediation.catalogue import mediator_names
from mediation.rooms import api as rooms
from parley.commands import Refused
from studies.design.document import Design
from studies.lobby.models import Meeting, Seating
from studies.lobby.options import ROOM, WHEN_GONE, meeting_fields
from studies.lobby.room_designs import RoomOptions, designs_for, freeze_room, thaw_room
from studies.lobby.step import NO_LOBBY, GroupStep, lobby_before
from studies.steps.base import Go, Place, Verdict
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop

# Bots wait for no clock, and are never away.
FOR_BOTS = {"pace_seconds": 0, "replace_after_seconds": None}
BOT_TURNS_FOR_EACH_PARTY = 20
PLANNED = ("has_bots", "has_simulated_parties")


class Room(GroupStep):
    name = ROOM
    label = "Room"
    description = (
        "A group chat over a mediation scenario, for a lobby's groups. People take its first parties, "
        "and any others are simulated. To compare two designs, give each level a room step of its own."
    )
    default_title = "Group talks"
    template = "studies/steps/room.html"
    Options = RoomOptions

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        design = forms.TypedChoiceField(
            label="Room design",
            coerce=int,
            choices=[("", "Choose one"), *((each.pk, each.name) for each in designs_for(user))],
            help_text="Make one under Room designs. It holds the scenario, the mediator and the time.",
        )
        return {"design": design} | meeting_fields()

    def summary(self, options: dict[str, Any]) -> list[str]:
        design = rooms.RoomDesign.objects.filter(pk=options["design"]).first()
        return [design.name if design else "its design was deleted", WHEN_GONE[options["when_gone"]]]

    def freeze_options(self, options: dict[str, Any]) -> dict[str, Any]:
        return freeze_room(options)

    def thaw_options(self, options: dict[str, Any], user: User | None) -> dict[str, Any]:
        return thaw_room(options, user)

    def problems(self, design: Design, stop: "Stop") -> Iterator[str]:
        lobby, setup = lobby_before(design, stop), RoomOptions(**stop.step.options).room
        if lobby is None:
            yield NO_LOBBY
        elif lobby.size > len(setup.party_ids):
            yield f"Its lobby forms groups of {lobby.size}, but the room has {len(setup.party_ids)} parties."
        if setup.mediator not in mediator_names():
            yield f'"{setup.mediator}" is no mediator here. Use one of: {", ".join(mediator_names())}.'

    def context(self, place: Place) -> dict[str, Any]:
        setup = RoomOptions(**place.step.options).room
        return self.meeting_context(place, discloses_agents=setup.disclose_simulated) | {
            "agenda": setup.scenario.public(),
            "brief": setup.scenario.parties[self.role_of(place)],
            "minutes": round(setup.duration_seconds / 60),
        }

    def begin(self, meeting: Meeting, seatings: list[Seating]) -> None:
        group, setup = meeting.group, RoomOptions(**meeting.step.options).room
        occupants = []
        for seating in seatings:
            person = seating.visit.participant
            assert person.guest_id is not None
            party = setup.party_ids[seating.role]
            occupants.append(rooms.Occupant(party, person.guest_id, person.get_absolute_url()))
        setup = setup.model_copy(update=FOR_BOTS) if group.lobby.is_for_bots else setup
        meeting.room = rooms.open_room(setup, group.ownership, occupants, group.seed + meeting.number)

    def follow(self, place: Place, seating: Seating) -> Verdict:
        room = seating.meeting.room
        assert room is not None
        seat = room.seats.get(index=seating.role)
        if seat.is_simulated:
            return WayOut.TIMED_OUT if "left" in seat.flags else WayOut.REMOVED
        if room.is_open:
            return Go.STAY
        # This is where the dashboard and a pilot's report look for departures from the design.
        departures = {
            f"room_{flag}": f'At "{place.step.name}".' for flag in room.flags if flag not in PLANNED
        }
        place.participant.flags = departures | place.participant.flags
        place.participant.save(update_fields=["flags"])
        return Go.NEXT

    def last_active_in(self, place: Place, meeting: Meeting) -> datetime | None:
        return (meeting.room.ended_at or meeting.room.deadline) if meeting.room else None

    def play_as_bot(self, seating: Seating, rng: Random) -> None:
        room = seating.meeting.room
        assert room is not None
        if room.turn_count >= BOT_TURNS_FOR_EACH_PARTY * len(room.setup.party_ids):
            rooms.close_room(room.pk)
        with suppress(Refused):
            rooms.bot_turn(room.pk, room.setup.party_ids[seating.role], rng)
