from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from random import Random
from typing import Any

from django.utils.translation import ngettext

from negotiation.actions.moves import end_if_overdue, make_move
from negotiation.actions.record import flag_session
from negotiation.actions.sessions import start_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.drawing import drawn, has_pool
from negotiation.models import Session
from negotiation.specs import PartnerSpec, ScenarioSpec, Spec
from parley.commands import Refused
from studies.budgets import has_run_out
from studies.design.document import Design, StepSpec, WhenBudgetEnds
from studies.design.fields import declare, declare_later
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.lost_time import is_broken_off
from studies.models import Visit
from studies.piping.showing import shown_items
from studies.setups import role_in, session_setup, setup_problems
from studies.step_kind import (
    AFTER_PREPARING,
    CurrentStep,
    FormData,
    Result,
    StepKind,
    Transition,
    Verdict,
    kind_of,
)
from studies.steps.asking import bot_answers, is_inattentive, questions_context, take_answers
from studies.steps.desk_bot import play_at_desk
from studies.steps.seating import own_seat, with_partner_told

MAX_ROUNDS = 50


class RoundsOptions(Spec):
    rounds: int = declare(1, "rounds", ge=1, le=MAX_ROUNDS)
    answers_in_sight: bool = declare_later(
        False,
        "keep the answers in sight",
        "This step's questions come under the private brief. Their answers can stay on the desk.",
    )


class Rounds(StepKind):
    name = "rounds"
    label = "Counted rounds"
    description = "The negotiations that you analyse. The clock starts when the participant is ready."
    default_title = "Negotiation"
    template = "studies/steps/round.html"
    Options = RoundsOptions
    has_rounds = True
    has_items = True
    may_be_skipped = True
    is_counted = True

    def summary(self, options: dict[str, Any]) -> list[str]:
        return [f"rounds: {RoundsOptions(**options).rounds}"]

    def rounds(self, step: StepSpec) -> int:
        return RoundsOptions(**step.options).rounds

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        return setup_problems(design, design.treatment(planned.levels, planned.step))

    def scenario_of(self, current: CurrentStep) -> ScenarioSpec:
        """Also asked by the pages before the round, when its visit is not yet saved."""
        scenario = current.participant.design.materials.scenario[current.treatment.scenario or ""]
        return drawn(scenario, *self.draw_key(current)) if has_pool(scenario) else scenario

    def draw_key(self, current: CurrentStep) -> tuple[str, int]:
        participant = current.participant
        earlier = participant.plan[: current.visit.position]
        key = f"{participant.design.rules.seed}:{participant.code}:draw"
        return key, sum(kind_of(planned.step).has_rounds for planned in earlier)

    def role_of(self, current: CurrentStep) -> int:
        return role_in(current.treatment, current.planned.round_number)

    def context(self, current: CurrentStep) -> dict[str, Any]:
        treatment, plan, scenario = current.treatment, current.participant.plan, self.scenario_of(current)
        return {
            **({} if current.visit.attempts else questions_context(current)),
            "session": current.visit.session,
            "round_count": max(planned.round_number or 0 for planned in plan),
            "scenario": scenario,
            "role": scenario.roles[self.role_of(current)],
            "n_steps": None if treatment.hides_steps else treatment.n_steps,
            "time_limit": in_words(treatment.time_limit) if treatment.time_limit else None,
        }

    def settle(self, current: CurrentStep) -> Verdict:
        session, participant = current.visit.session, current.participant
        if session is None:
            must_leave = participant.design.rules.when_budget_ends == WhenBudgetEnds.LEAVE
            return ExitStatus.OVER_BUDGET if must_leave and has_run_out(participant) else Transition.STAY
        if end_if_overdue(session):
            session.refresh_from_db()
        return Transition.STAY if session.is_running else Transition.NEXT

    def prepare(self, current: CurrentStep, data: FormData) -> Verdict | None:
        """Take the answers to the questions under the brief. None if the round may begin."""
        if current.visit.attempts or not shown_items(current):
            return None
        if take_answers(current, data) is None:
            return Transition.STAY
        return ExitStatus.FAILED_ATTENTION if is_inattentive(current) else None

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        if verdict := self.prepare(current, data):
            return verdict
        return Transition.STAY if current.visit.session else self.start(current)

    def start(self, current: CurrentStep, opponent: PartnerSpec | None = None) -> Verdict:
        participant, visit = current.participant, current.visit
        assert participant.guest is not None
        visit.role = self.role_of(current)
        setup = session_setup(
            participant.design,
            current.treatment,
            {visit.role: own_seat(current)},
            visit.role,
            current.random("session"),
            opponent,
            scenario=self.scenario_of(current),
            is_practice=not self.is_counted,
            next_url=participant.get_absolute_url(),
        )
        setup = with_partner_told(setup, current)
        visit.session = start_session(setup, {visit.role: participant.guest}, participant.ownership)
        return Transition.STAY

    def url_after_submit(self, current: CurrentStep) -> str:
        session = current.visit.session
        return session.get_absolute_url() if session else super().url_after_submit(current)

    def last_active(self, current: CurrentStep) -> datetime | None:
        session = current.visit.session
        if session is None:
            return None
        # A round with a clock ends by itself, and the person may use all of its time to think.
        last_activity = session.activities.values_list("created_at", flat=True).last()
        return max(
            filter(None, [session.ended_at or session.deadline, session.turn_started_at, last_activity])
        )

    def abandon(self, current: CurrentStep) -> None:
        if session := current.visit.session:
            with suppress(Refused):
                make_move(session.pk, None, Actor.SYSTEM, session.move_count, Decision(MoveKind.STOP))
                flag_session(session.pk, "participant_left", current.participant.exit_status)

    def result_of(self, visit: Visit) -> Result | None:
        seat = visit.seat
        if seat is None or seat.discounted_utility is None or is_broken_off(seat.session):
            return None
        agreed, scale = seat.session.status == Session.Status.AGREED, seat.session.domain.scale
        return Result(seat.discounted_utility, seat.reserved_value, agreed, scale.decimals)

    def bot_turn(self, current: CurrentStep, rng: Random) -> dict[str, list[str]] | None:
        seat = current.visit.seat
        if seat is None:
            return bot_answers(current, rng)
        play_at_desk(seat, rng)
        return None


def in_words(seconds: int) -> str:
    if seconds % 60:
        return ngettext("%d second", "%d seconds", seconds) % seconds
    return ngettext("%d minute", "%d minutes", seconds // 60) % (seconds // 60)


class Practice(Rounds):
    name = "practice"
    label = "Practice round"
    description = (
        "A negotiation that is recorded but not counted. Within-participant factors do not reach it."
    )
    default_title = "Practice"
    is_counted = False
    goes_before = AFTER_PREPARING
