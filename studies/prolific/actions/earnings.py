"""Fixing a bonus when a participant leaves."""

from datetime import timedelta
from random import Random
from typing import Any

from negotiation.models import Seat, Session
from studies.lobby.pay import pay_for_waiting
from studies.models import Participant, Visit
from studies.prolific.bonus_rule import BonusRule, Result, Working, work_out
from studies.prolific.bonus_step import BonusStep
from studies.prolific.models import Bonus, Recruitment
from studies.steps import kind_of
from studies.ways_out import WayOut

# They finished, or could not because of us.
EARNING = (WayOut.DONE, WayOut.OVER_BUDGET, WayOut.UNMATCHED)
BROKEN = (Session.Status.RUNNING, Session.Status.PARTNER_FAILED, Session.Status.STOPPED)
# A program that had this long to answer before time ran out was stuck, or its worker was down.
STUCK_AFTER = timedelta(seconds=30)


def record_bonus(participant: Participant, **_: Any) -> None:
    """Runs in the transaction of their leaving, under their lock."""
    if participant.way_out not in EARNING:
        return
    step = next((stop.step for stop in participant.plan if stop.step.kind == BonusStep.name), None)
    rule = BonusRule(**step.options) if step else None
    working = _for_rounds(participant, rule) if rule else Working()
    working.for_waiting = pay_for_waiting(participant)
    if rule or working.for_waiting:
        paid_in = Recruitment.objects.filter(study=participant.study_id).values_list("currency", flat=True)
        Bonus.objects.create(
            participant=participant,
            cents=working.for_rounds + working.for_waiting,
            currency=rule.currency if rule else paid_in.first() or "",
            working=working.model_dump(),
        )


def _for_rounds(participant: Participant, rule: BonusRule) -> Working:
    counted = [place for place, stop in enumerate(participant.plan) if kind_of(stop.step).is_counted]
    if participant.way_out == WayOut.UNMATCHED:
        # The pay for waiting stands in for the rounds that they never reached.
        counted = [place for place in counted if place < participant.position]
        if not counted:
            return Working()
    visits = {visit.position: visit for visit in participant.visits.select_related("session")}
    rng = Random(f"{participant.design.rules.seed}:{participant.code}:bonus")
    return work_out(rule, [_result_of(visits.get(place)) for place in counted], rng)


def _result_of(visit: Visit | None) -> Result | None:
    seat = visit.seat if visit else None
    if seat is None or seat.discounted_utility is None or _was_broken_for(seat):
        return None
    agreed = seat.session.status == Session.Status.AGREED
    return Result(utility=seat.discounted_utility, reserved_value=seat.reserved_value, agreed=agreed)


def _was_broken_for(seat: Seat) -> bool:
    session = seat.session
    if session.status != Session.Status.TIMED_OUT or session.deadline is None:
        return session.status in BROKEN
    mover = session.seats.get(role=1 - session.role_to_move)
    last_offer = session.moves.filter(role__isnull=False).last()
    had = session.deadline - (last_offer.created_at if last_offer else session.started_at)
    return mover.setup.partner is not None and had >= STUCK_AFTER
