"""The measures of one round, for sessions.csv and the results page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from negotiation.decisions import Actor, MoveKind
from negotiation.domains.base import Domain
from negotiation.models import Move, Seat, Session
from parley import welfare
from parley.llm.models import LLMCall
from studies.design.treatment import Treatment
from studies.exports.items import Answers, answers_of
from studies.exports.scales import scores_of
from studies.exports.selection import Batch, Round, scope_part
from support_agent.models import Advice
from support_agent.specs import PANEL_KEY, PanelSetup


@lru_cache(maxsize=128)
def _landmarks(domain: Domain) -> tuple[list[tuple[float, float]], Sequence[float] | None]:
    frontier = [point.utilities for point in domain.frontier() or ()]
    return frontier, welfare.nash_point(frontier, [role.reserved_value for role in domain.scenario.roles])


@dataclass
class Outcome(Round):
    advice: list[Advice]
    calls: list[LLMCall]
    scales: dict[str, float]
    given: Answers

    @cached_property
    def treatment(self) -> Treatment:
        design = self.visit.participant.design
        return design.treatment(self.visit.levels, next(s for s in design.steps if s.name == self.visit.step))

    @cached_property
    def panel(self) -> PanelSetup:
        return PanelSetup.model_validate(self.seat.setup.panels.get(PANEL_KEY, {}))

    @property
    def agreed(self) -> bool | None:
        return None if self.session.is_running else self.session.status == Session.Status.AGREED

    @property
    def point(self) -> tuple[float, float] | None:
        """Both utilities before any discount, in the order of the roles."""
        own, other = self.seat.utility, self.other_seat.utility
        if own is None or other is None or self.session.is_running:
            return None
        return (other, own) if self.seat.role else (own, other)

    @property
    def joint_gain(self) -> float | None:
        reserved = [role.reserved_value for role in self.session.setup.scenario.roles]
        return welfare.joint_gain(self.point, reserved) if self.point else None

    @property
    def pareto_distance(self) -> float | None:
        frontier, _ = _landmarks(self.session.domain)
        if not (self.point and frontier):
            return None
        # A typed number's frontier is known on a grid, and a deal may lie between two of its points.
        is_between = self.agreed and any(issue.span for issue in self.session.domain.issues)
        if is_between and not any(welfare.is_rational(other, self.point) for other in frontier):
            return 0.0
        return welfare.distance_to_frontier(self.point, frontier)

    @property
    def nash_distance(self) -> float | None:
        _, nash = _landmarks(self.session.domain)
        return math.dist(self.point, nash) if self.point and nash else None

    @property
    def seconds(self) -> float | None:
        session = self.session
        return (session.ended_at - session.started_at).total_seconds() if session.ended_at else None

    @property
    def last_move(self) -> Move | None:
        return None if self.session.is_running or not self.moves else self.moves[-1]

    @property
    def ended_by(self) -> str | None:
        if (
            self.last_move
            and self.last_move.kind == MoveKind.STOP
            and "participant_left" in self.session.flags
        ):
            return "departure"
        return self.side_of(self.last_move) if self.last_move else None

    @property
    def advice_adoption(self) -> float | None:
        """Advice that later advice replaced before the move could not be followed, so the last counts."""
        last = {each.sent_move_number: each for each in self.advice if each.sent_move_number}
        return sum(each.was_adopted for each in last.values()) / len(last) if last else None

    def absence_of(self, seat: Seat) -> str | None:
        own = (person for person in self.session.attendances.all() if person.role == seat.role)
        return next((person.absence or ("gone" if person.is_gone else None) for person in own), None)

    def side_of(self, move: Move) -> str:
        if move.role is None:
            return str(move.actor)
        return "participant" if move.role == self.seat.role else "partner"

    def share_of(self, actor: Actor) -> float | None:
        own = [move for move in self.moves if move.role == self.seat.role]
        return sum(move.actor == actor for move in own) / len(own) if own else None


def outcomes_in(batch: Batch) -> Iterator[Outcome]:
    scales = {participant.pk: scores_of(batch, participant) for participant in batch.participants}
    given = {participant.pk: answers_of(batch, participant) for participant in batch.participants}
    for each in batch.rounds:
        person, session = each.visit.participant_id, str(each.session.pk)
        yield Outcome(
            **vars(each),
            advice=batch.advice[each.seat.pk],
            calls=[call for call in batch.calls[person] if scope_part(call.scope, "session") == session],
            scales=scales[person][each.visit.position],
            given=given[person][each.visit.position],
        )
