"""Who is in a class's lobbies, for its instructor."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from parley.live.absence import AWAY_AFTER
from studies.design.conditions import crossed
from studies.lobby.actions.leading import planned_pairs, waiting_in
from studies.lobby.factors import GroupFactors
from studies.lobby.models import Lobby, Ticket
from studies.lobby.options import LobbyOptions
from studies.lobby.pairing import Past, pasts_of
from studies.models import Study
from studies.step_kind import kind_of


class Student(NamedTuple):
    ticket: Ticket
    past: Past
    is_connected: bool


class PlannedPair(NamedTuple):
    first: Student | None
    second: Student | None

    @property
    def ticket(self) -> Ticket:
        return next(student.ticket for student in self if student)

    @property
    def cautions(self) -> list[str]:
        found = (
            ["They have met before."]
            if self.first and self.second and self.first.past.has_met(self.second.past)
            else []
        )
        return found + [
            f"{student.ticket.known_as} had this role last."
            for role, student in enumerate(self)
            if student and student.past.role == role
        ]


@dataclass(frozen=True)
class Roll:
    lobby: Lobby
    has_agents: bool
    everybody: list[Student]
    pairs: list[PlannedPair]

    @cached_property
    def roles(self) -> tuple[str, ...]:
        """Their names in the next round, if all conditions agree on them."""
        design = self.lobby.version.design
        keys = {
            design.treatment(cell | condition, step).scenario
            for step in GroupFactors(design, self.lobby.step).meetings[:1]
            if kind_of(step).has_rounds
            for cell in crossed(design, within=False)
            for condition in crossed(design, within=True)
        }
        names = {tuple(role.name for role in design.materials.scenario[key].roles) for key in keys if key}
        return names.pop() if len(names) == 1 else ("First role", "Second role")

    @property
    def unpaired(self) -> list[Student]:
        paired = {student.ticket for pair in self.pairs for student in pair if student}
        return [student for student in self.everybody if student.ticket not in paired]


def lobbies_of(study: Study) -> QuerySet[Lobby]:
    return Lobby.objects.filter(version__study=study, is_for_bots=False).select_related("version")


def rolls_of(study: Study) -> list[Roll]:
    rolls, recently = [], timezone.now() - AWAY_AFTER
    for lobby in lobbies_of(study).filter(tickets__status=Ticket.Status.WAITING).distinct().order_by("pk"):
        if (options := LobbyOptions(**lobby.step.options)).led_by_instructor:
            tickets = sorted(waiting_in(lobby), key=lambda ticket: ticket.known_as.casefold())
            students: dict[Ticket | None, Student] = {
                ticket: Student(ticket, past, ticket.seen_at >= recently)
                for ticket, past in pasts_of(tickets).items()
            }
            pairs = [PlannedPair(*map(students.get, seats)) for seats in planned_pairs(tickets)]
            rolls.append(Roll(lobby, options.when_unmatched == "agents", list(students.values()), pairs))
    return rolls
