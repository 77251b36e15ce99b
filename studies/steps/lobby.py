from collections.abc import Iterator
from datetime import datetime
from random import Random
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q

from studies.design.document import Design
from studies.lobby.factors import GroupFactors
from studies.lobby.matching import cut_short, join
from studies.lobby.models import Ticket
from studies.lobby.options import LOBBY, LobbyOptions, lobby_fields
from studies.lobby.pages import waiting_page
from studies.models import Participant
from studies.steps.base import FormData, Go, Place, StepKind, Verdict
from studies.steps.rounds import in_words
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop


class Lobby(StepKind):
    name = LOBBY
    label = "Lobby"
    description = "Forms groups from people who are ready and connected. A group lasts until the next lobby."
    default_title = "Finding other people"
    template = "studies/steps/lobby.html"
    Options = LobbyOptions
    goes_before = ("pair", "room", "debrief")

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        return lobby_fields()

    def summary(self, options: dict[str, Any]) -> list[str]:
        lobby = LobbyOptions(**options)
        then = "agents fill in" if lobby.when_unmatched == "agents" else "people are let go"
        return [f"groups of {lobby.size}", f"{then} after {in_words(lobby.wait_seconds)}"]

    def problems(self, design: Design, stop: "Stop") -> Iterator[str]:
        factors = GroupFactors(design, stop.step)
        if not factors.meetings:
            yield "Its groups have nothing to do. Add rounds between two people, or a room, after it."
        yield from factors.problems()

    def context(self, place: Place) -> dict[str, Any]:
        options = LobbyOptions(**place.step.options)
        longest_wait = in_words(options.wait_seconds)
        return {"options": options, "longest_wait": longest_wait, "page": waiting_page(place.visit)}

    def settle(self, place: Place) -> Verdict:
        ticket = _ticket_at(place)
        if ticket is None or ticket.status == Ticket.Status.WAITING:
            return Go.STAY
        if ticket.group is None:
            return WayOut.UNMATCHED
        _adopt_condition(place, ticket)
        return Go.NEXT

    def submit(self, place: Place, data: FormData) -> Verdict:
        ticket = _ticket_at(place)
        if ticket is None:
            join(place.participant, place.visit, place.step)
        elif place.participant.is_test and "with_agents" in data:
            cut_short(ticket, with_agents=True)
        return self.settle(place)

    def last_active(self, place: Place) -> datetime | None:
        ticket = _ticket_at(place)
        return (ticket.ended_at or ticket.deadline) if ticket else None

    def bot_turn(self, place: Place, rng: Random) -> dict[str, list[str]] | None:
        ticket = _ticket_at(place)
        if ticket is None:
            return {}
        # Bots wait for each other, and not by the clock.
        bots = Participant.objects.filter(pilot=place.participant.pilot_id, way_out="")
        will_not_come = Q(lobby__step_name=place.step.name) | Q(status=Ticket.Status.WAITING)
        if not bots.exclude(tickets__in=Ticket.objects.filter(will_not_come)).exists():
            cut_short(ticket, with_agents=False)
        return None


def _ticket_at(place: Place) -> Ticket | None:
    return Ticket.objects.select_related("group").filter(visit=place.visit).first()


def _adopt_condition(place: Place, ticket: Ticket) -> None:
    """Nothing that they have met depends on these levels, so their plan so far stays as it was."""
    participant, group = place.participant, ticket.group
    assert group is not None
    participant.cell = participant.cell | group.condition["cell"] | ticket.levels
    participant.order = group.condition.get("order", participant.order)
    if empty := LobbyOptions(**place.step.options).size - group.people:
        participant.flags.setdefault("agents_in_group", f'Agents filled {empty} at "{place.step.name}".')
    participant.save(update_fields=["cell", "order", "flags"])
    del participant.plan
    for visit in [*participant.visits.exclude(pk=place.visit.pk), place.visit]:
        visit.levels = participant.plan[visit.position].levels
        visit.save(update_fields=["levels"])
