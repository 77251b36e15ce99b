from collections.abc import Iterator
from datetime import datetime
from random import Random
from typing import Any

from django.db.models import Q

from parley.live.actions import add_flag
from parley.text import storable
from studies.design.document import Design
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.lobby.actions.matching import cut_short, join
from studies.lobby.factors import GroupFactors
from studies.lobby.models import Ticket
from studies.lobby.options import LOBBY, LobbyOptions
from studies.lobby.pages import waiting_page
from studies.models import Participant
from studies.step_kind import CurrentStep, FormData, StepKind, Transition, Verdict
from studies.steps.rounds import in_words


class Lobby(StepKind):
    name = LOBBY
    label = "Lobby"
    description = "Forms groups from people who are ready and connected. A group lasts until the next lobby."
    default_title = "Finding other people"
    template = "studies/steps/lobby.html"
    Options = LobbyOptions
    goes_before = ("pair", "room", "debrief")

    def summary(self, options: dict[str, Any]) -> list[str]:
        lobby = LobbyOptions(**options)
        then = "agents fill in" if lobby.when_unmatched == "agents" else "people are let go"
        how = (
            ["formed by an instructor"] if lobby.led_by_instructor else ["new partners"] * lobby.new_partners
        )
        return [f"groups of {lobby.size}", *how, f"{then} after {in_words(lobby.wait_seconds)}"]

    def problems(self, design: Design, planned: PlannedStep) -> Iterator[str]:
        factors = GroupFactors(design, planned.step)
        if not factors.meetings:
            yield "Its groups have nothing to do. Add rounds between two people, or a room, after it."
        if factors.options.draws_pairs and factors.options.size != 2:
            yield "An instructor, or a draw of new partners, forms pairs only. Make its groups 2."
        yield from factors.problems()

    def context(self, current: CurrentStep) -> dict[str, Any]:
        options = LobbyOptions(**current.step.options)
        longest_wait = in_words(options.wait_seconds)
        name = current.participant.tickets.exclude(name="").values_list("name", flat=True).last()
        return {
            "options": options,
            "longest_wait": longest_wait,
            "page": waiting_page(current.visit),
            "name": name or "",
        }

    def settle(self, current: CurrentStep) -> Verdict:
        ticket = _ticket_at(current)
        if ticket is None or ticket.status == Ticket.Status.WAITING:
            return Transition.STAY
        if ticket.group is None:
            return ExitStatus.UNMATCHED
        _adopt_condition(current, ticket)
        return Transition.NEXT

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        ticket = _ticket_at(current)
        if ticket is None:
            typed = data.get("name", "") if current.step.options.get("led_by_instructor") else ""
            join(
                current.participant, current.visit, current.step, " ".join(storable(typed or "").split())[:60]
            )
        elif current.participant.is_test and "with_agents" in data:
            cut_short(ticket, with_agents=True)
        return self.settle(current)

    def last_active(self, current: CurrentStep) -> datetime | None:
        ticket = _ticket_at(current)
        return (ticket.ended_at or ticket.deadline) if ticket else None

    def bot_turn(self, current: CurrentStep, rng: Random) -> dict[str, list[str]] | None:
        ticket = _ticket_at(current)
        if ticket is None:
            return {}
        # Bots wait for each other, and not by the clock.
        bots = Participant.objects.filter(pilot=current.participant.pilot_id, exit_status="")
        will_not_come = Q(lobby__step_name=current.step.name) | Q(status=Ticket.Status.WAITING)
        if not bots.exclude(tickets__in=Ticket.objects.filter(will_not_come)).exists():
            cut_short(ticket, with_agents=False)
        return None


def _ticket_at(current: CurrentStep) -> Ticket | None:
    return Ticket.objects.select_related("group").filter(visit=current.visit).first()


def _adopt_condition(current: CurrentStep, ticket: Ticket) -> None:
    """Nothing that they have met depends on these levels, so their plan so far stays as it was."""
    participant, group = current.participant, ticket.group
    assert group is not None
    participant.cell = participant.cell | group.condition["cell"] | ticket.levels
    participant.order = group.condition.get("order", participant.order)
    if empty := LobbyOptions(**current.step.options).size - group.people:
        add_flag(participant, "agents_in_group", f'Agents filled {empty} at "{current.step.name}".')
    participant.save(update_fields=["cell", "order"])
    del participant.plan
    for visit in [*participant.visits.exclude(pk=current.visit.pk), current.visit]:
        visit.levels = participant.plan[visit.position].levels
        visit.save(update_fields=["levels"])
