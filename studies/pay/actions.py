"""Fixing a bonus when a participant leaves."""

from random import Random
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from parley.backups import journal
from studies.exit_statuses import ExitStatus
from studies.lobby.pay import currency_of_waiting, pay_for_waiting
from studies.models import Participant
from studies.pay.models import Bonus
from studies.pay.rule import BonusRule, Breakdown, work_out
from studies.pay.step import BonusStep
from studies.step_kind import Result, kind_of

# They finished, or could not because of us.
EARNING = (ExitStatus.DONE, ExitStatus.OVER_BUDGET, ExitStatus.UNMATCHED)
PAID = "paid"


def record_bonus(participant: Participant, **_: Any) -> None:
    """Runs in the transaction of their leaving, under their lock."""
    if participant.exit_status not in EARNING:
        return
    step = next((planned.step for planned in participant.plan if planned.step.kind == BonusStep.name), None)
    rule = BonusRule(**step.options) if step else None
    breakdown = _for_rounds(participant, rule) if rule else Breakdown()
    breakdown.for_waiting = pay_for_waiting(participant)
    if rule or breakdown.for_waiting:
        # A restore may have put somebody who was paid back in the middle of the study.
        was_paid = journal.is_noted(PAID, participant.token)
        Bonus.objects.create(
            participant=participant,
            cents=breakdown.for_rounds + breakdown.for_waiting,
            currency=rule.currency if rule else currency_of_waiting(participant),
            breakdown=breakdown.model_dump(),
            paid_at=timezone.now() if was_paid else None,
        )


def record_payment(bonuses: QuerySet[Bonus]) -> None:
    unpaid = bonuses.filter(paid_at=None)
    journal.note(PAID, unpaid.values_list("participant__token", flat=True))
    unpaid.update(paid_at=timezone.now())


def forget_breakdown(participant: Participant, **_: Any) -> None:
    """The amount stays, so that they are paid once."""
    Bonus.objects.filter(participant=participant).update(breakdown={})


def results_of(participant: Participant) -> list[Result | None]:
    """One for each paid round or room. Pay for waiting stands in for those that a lobby kept them from."""
    visits = {visit.position: visit for visit in participant.visits.select_related("session")}
    plan = participant.plan[
        : participant.position if participant.exit_status == ExitStatus.UNMATCHED else None
    ]
    return [
        kind.result_of(visits[position]) if position in visits else None
        for position, kind in enumerate(kind_of(planned.step) for planned in plan)
        # A round that they passed with no visit was not for them.
        if (kind.is_counted or kind.needs_group) and (position in visits or position >= participant.position)
    ]


def _for_rounds(participant: Participant, rule: BonusRule) -> Breakdown:
    results = results_of(participant)
    if not results and participant.exit_status == ExitStatus.UNMATCHED:
        return Breakdown()
    return work_out(rule, results, Random(f"{participant.design.rules.seed}:{participant.code}:bonus"))
