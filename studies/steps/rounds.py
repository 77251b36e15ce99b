from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from random import Random
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import ngettext
from pydantic import Field

from negotiation.actions.moves import end_if_overdue, make_move
from negotiation.actions.record import flag_session
from negotiation.actions.sessions import start_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.specs import Spec
from parley.commands import Refused
from studies.budgets import has_run_out
from studies.design.document import Design, StepSpec, WhenBudgetEnds
from studies.design.setups import role_in, session_setup, setup_problems
from studies.steps.base import FormData, Go, Place, StepKind, Verdict
from studies.steps.desk_bot import play_at_desk
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop

MAX_ROUNDS = 50


class RoundsOptions(Spec):
    rounds: int = Field(default=1, ge=1, le=MAX_ROUNDS)


class Rounds(StepKind):
    name = "rounds"
    label = "Counted rounds"
    description = "The negotiations that you analyse. The clock starts when the participant is ready."
    default_title = "Negotiation"
    template = "studies/steps/round.html"
    Options = RoundsOptions
    has_rounds = True
    is_counted = True

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        return {"rounds": forms.IntegerField(min_value=1, max_value=MAX_ROUNDS)}

    def summary(self, options: dict[str, Any]) -> list[str]:
        return [f"rounds: {RoundsOptions(**options).rounds}"]

    def rounds(self, step: StepSpec) -> int:
        return RoundsOptions(**step.options).rounds

    def problems(self, design: Design, stop: "Stop") -> Iterable[str]:
        return setup_problems(design, design.treatment(stop.levels, stop.step))

    def context(self, place: Place) -> dict[str, Any]:
        treatment, plan = place.treatment, place.participant.plan
        scenario = place.participant.design.materials.scenario[treatment.scenario or ""]
        return {
            "session": place.visit.session,
            "round_count": max(stop.round_number or 0 for stop in plan),
            "scenario": scenario,
            "role": scenario.roles[role_in(treatment, place.stop.round_number)],
            "n_steps": treatment.n_steps,
            "time_limit": in_words(treatment.time_limit) if treatment.time_limit else None,
        }

    def settle(self, place: Place) -> Verdict:
        session, participant = place.visit.session, place.participant
        if session is None:
            must_leave = participant.design.rules.when_budget_ends == WhenBudgetEnds.LEAVE
            return WayOut.OVER_BUDGET if must_leave and has_run_out(participant) else Go.STAY
        if end_if_overdue(session):
            session.refresh_from_db()
        return Go.STAY if session.is_running else Go.NEXT

    def submit(self, place: Place, data: FormData) -> Verdict:
        participant, visit = place.participant, place.visit
        if visit.session is None:
            assert participant.guest is not None
            visit.role = role_in(place.treatment, place.stop.round_number)
            setup = session_setup(
                participant.design,
                place.treatment,
                visit.role,
                place.random("session"),
                is_practice=not self.is_counted,
                next_url=participant.get_absolute_url(),
            )
            visit.session = start_session(setup, {visit.role: participant.guest}, participant.ownership)
        return Go.STAY

    def url_after_submit(self, place: Place) -> str:
        session = place.visit.session
        return session.get_absolute_url() if session else super().url_after_submit(place)

    def last_active(self, place: Place) -> datetime | None:
        session = place.visit.session
        if session is None:
            return None
        # A round with a clock ends by itself, and the person may use all of its time to think.
        last_activity = session.activities.values_list("created_at", flat=True).last()
        return max(
            filter(None, [session.ended_at or session.deadline, session.turn_started_at, last_activity])
        )

    def abandon(self, place: Place) -> None:
        if session := place.visit.session:
            with suppress(Refused):
                make_move(session.pk, None, Actor.RESEARCHER, session.move_count, Decision(MoveKind.STOP))
                flag_session(session.pk, "participant_left", place.participant.way_out)

    def bot_turn(self, place: Place, rng: Random) -> dict[str, list[str]] | None:
        seat = place.visit.seat
        if seat is None:
            return {}
        play_at_desk(seat, rng)
        return None


def in_words(seconds: int) -> str:
    if seconds % 60:
        return ngettext("%d second", "%d seconds", seconds) % seconds
    return ngettext("%d minute", "%d minutes", seconds // 60) % (seconds // 60)
