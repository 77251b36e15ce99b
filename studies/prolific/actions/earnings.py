"""Fixing a bonus when a participant leaves."""

from random import Random
from typing import Any

from negotiation.models import Session
from negotiation.points import POINTS_PER_UTILITY
from studies.lobby.pay import pay_for_waiting
from studies.lobby.results import RoomResult, room_results
from studies.lost_time import is_broken_off
from studies.models import Participant, Visit
from studies.prolific.bonus_rule import BonusRule, Result, Working, work_out
from studies.prolific.bonus_step import BonusStep
from studies.prolific.models import Bonus, Recruitment
from studies.steps import kind_of
from studies.ways_out import WayOut

# They finished, or could not because of us.
EARNING = (WayOut.DONE, WayOut.OVER_BUDGET, WayOut.UNMATCHED)
# A room's flags for faults of ours that can cost its people their deal.
ROOM_FAULTS = {"parties_failed", "interrupted"}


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
    kinds = [kind_of(stop.step) for stop in participant.plan]
    counted = [place for place, kind in enumerate(kinds) if kind.is_counted or kind.needs_group]
    if participant.way_out == WayOut.UNMATCHED:
        # The pay for waiting stands in for the rounds that they never reached.
        counted = [place for place in counted if place < participant.position]
        if not counted:
            return Working()
    results = {visit.position: _at_desk(visit) for visit in participant.visits.select_related("session")}
    results |= {room.visit.position: _in_room(room) for room in room_results(participant)}
    rng = Random(f"{participant.design.rules.seed}:{participant.code}:bonus")
    return work_out(rule, [results.get(place) for place in counted], rng)


def _in_room(room: RoomResult) -> Result | None:
    """By the points that the room showed them."""
    if room.seat is None or room.is_broken_off:
        return None
    if not room.seat.agreement and ROOM_FAULTS.intersection(room.seat.flags):
        return None
    utility, reserved = (points / POINTS_PER_UTILITY for points in (room.seat.points, room.seat.walk_away))
    return Result(utility=utility, reserved_value=reserved, agreed=room.seat.agreement)


def _at_desk(visit: Visit) -> Result | None:
    seat = visit.seat
    if seat is None or seat.discounted_utility is None or is_broken_off(seat.session):
        return None
    agreed = seat.session.status == Session.Status.AGREED
    return Result(utility=seat.discounted_utility, reserved_value=seat.reserved_value, agreed=agreed)
