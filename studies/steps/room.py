from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from random import Random
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.auth.models import User

from mediation.catalogue import mediator_names
from mediation.rooms import api as rooms
from negotiation.points import POINTS_PER_UTILITY
from parley.commands import Refused
from parley.live.absence import AWAY
from parley.live.actions import add_flag
from studies.design.document import Design
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.lobby.models import Meeting, Seating
from studies.lobby.options import ROOM, WHEN_GONE
from studies.lobby.results import result_of
from studies.lobby.room_designs import RoomOptions, designs_for, freeze_room, thaw_room
from studies.models import Visit
from studies.step_kind import CurrentStep, Result, Transition, Verdict, stop_at
from studies.steps.group import NO_LOBBY, GroupStep, lobby_before

# Bots wait for no clock, and are never away.
FOR_BOTS = {"pace_seconds": 0, "replace_after_seconds": None}
BOT_TURNS_FOR_EACH_PARTY = 20
# The flags for faults of ours that can cost people their deal.
OUR_FAULTS = {"parties_failed", "interrupted"}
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
        return {"design": design} | super().option_fields(user)

    def summary(self, options: dict[str, Any]) -> list[str]:
        design = rooms.RoomDesign.objects.filter(pk=options["design"]).first()
        return [design.name if design else "its design was deleted", WHEN_GONE[options["when_gone"]]]

    def freeze_options(self, options: dict[str, Any]) -> dict[str, Any]:
        return freeze_room(options)

    def thaw_options(self, options: dict[str, Any], user: User | None) -> dict[str, Any]:
        return thaw_room(options, user)

    def problems(self, design: Design, planned: PlannedStep) -> Iterator[str]:
        lobby, setup = lobby_before(design, planned), RoomOptions(**planned.step.options).room
        if lobby is None:
            yield NO_LOBBY
        elif lobby.size > len(setup.party_ids):
            yield f"Its lobby forms groups of {lobby.size}, but the room has {len(setup.party_ids)} parties."
        if setup.mediator not in mediator_names():
            yield f'"{setup.mediator}" is no mediator here. Use one of: {", ".join(mediator_names())}.'

    def context(self, current: CurrentStep) -> dict[str, Any]:
        setup = self._setup_of(current)
        return self.meeting_context(current, discloses_agents=setup.disclose_simulated) | {
            "agenda": setup.scenario.public(),
            "brief": setup.scenario.parties[self.role_of(current)],
            "minutes": round(setup.duration_seconds / 60),
        }

    def begin(self, meeting: Meeting, seatings: list[Seating]) -> None:
        visit = seatings[0].visit
        group, setup = meeting.group, self._setup_of(stop_at(visit.participant, visit.position, visit))
        occupants = []
        for seating in seatings:
            person = seating.visit.participant
            assert person.guest_id is not None
            party = setup.party_ids[seating.role]
            occupants.append(rooms.Occupant(party, person.guest_id, person.get_absolute_url()))
        setup = setup.model_copy(update=FOR_BOTS) if group.lobby.is_for_bots else setup
        seed, ends = group.seed + meeting.number, meeting.step.options["when_gone"] == "end"
        meeting.room = rooms.open_room(setup, group.ownership, occupants, seed, ends_when_left=ends)

    def _setup_of(self, current: CurrentStep) -> rooms.RoomSetup:
        return RoomOptions(**current.step.options).room.drawn(*self.draw_key(current))

    def venue_of(self, meeting: Meeting) -> rooms.Room | None:
        return meeting.room

    def give_up_seat(self, seating: Seating, cause: str) -> None:
        rooms.remove_person(*_seat_of(seating))

    def erase_seat(self, seating: Seating) -> None:
        rooms.erase_words(*_seat_of(seating))

    def result_of(self, visit: Visit) -> Result | None:
        seating = Seating.objects.filter(visit=visit).first()
        ended = result_of(seating) if seating else None
        if ended is None or (seat := ended.seat) is None:
            return None
        is_broken = ended.is_broken_off or seat.was_left_waiting or OUR_FAULTS.intersection(seat.flags)
        if is_broken and not seat.agreement and seat.absence != AWAY:
            return None
        return Result(seat.points / POINTS_PER_UTILITY, seat.walk_away / POINTS_PER_UTILITY, seat.agreement)

    def follow(self, current: CurrentStep, seating: Seating) -> Verdict:
        room = seating.meeting.room
        assert room is not None
        seat = room.seats.get(index=seating.role)
        if seat.is_simulated or "left" in seat.flags:
            return ExitStatus.TIMED_OUT if "left" in seat.flags else ExitStatus.REMOVED
        if room.is_open:
            return Transition.STAY
        # This is where the dashboard and a pilot's report look for departures from the design.
        for flag in set(room.flags).difference(PLANNED):
            add_flag(current.participant, f"room_{flag}", f'At "{current.step.name}".')
        return Transition.NEXT

    def last_active_in(self, current: CurrentStep, meeting: Meeting) -> datetime | None:
        return (meeting.room.ended_at or meeting.room.deadline) if meeting.room else None

    def play_as_bot(self, seating: Seating, rng: Random) -> None:
        room = seating.meeting.room
        assert room is not None
        if room.turn_count >= BOT_TURNS_FOR_EACH_PARTY * len(room.setup.party_ids):
            rooms.close_room(room.pk)
        with suppress(Refused):
            rooms.bot_turn(*_seat_of(seating), rng)


def _seat_of(seating: Seating) -> tuple[UUID, str]:
    room = seating.meeting.room
    assert room is not None
    return room.pk, room.setup.party_ids[seating.role]
