"""From a person's rounds to their bonus."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from negotiation.specs import Spec
from studies.design.fields import declare
from studies.pay.money import Currency
from studies.step_kind import Result

MAX_CENTS = 20_000


IN_CENTS = "In pence or cents: 150 is £1.50."


class BonusRule(Spec):
    currency: Literal["GBP", "USD"] = declare(
        "GBP", "currency", "With Prolific, your workspace's.", dict(Currency.choices)
    )
    measure: Literal["gain", "points", "agreement"] = declare(
        "gain",
        "a round is paid for",
        choices={
            "gain": "Its points above the reserved value",
            "points": "All of its points",
            "agreement": "Reaching an agreement, which counts as 100 points",
        },
    )
    cents_per_100_points: int = declare(100, "pay for 100 points", IN_CENTS, ge=0, le=MAX_CENTS)
    paid_rounds: Literal["all", "one_at_random"] = declare(
        "all",
        "paid rounds",
        choices={"all": "All counted rounds, summed", "one_at_random": "One, drawn at random"},
    )
    floor_cents: int = declare(0, "floor", IN_CENTS, ge=0, le=MAX_CENTS)
    cap_cents: int = declare(200, "cap", IN_CENTS, ge=0, le=MAX_CENTS)
    broken_round_cents: int | None = declare(
        None,
        "pay for a broken round",
        "A round that broke through no fault of theirs pays as the person's best. With no sound round, it "
        "pays these pence or cents, or if this is empty, its share of the cap.",
        ge=0,
        le=MAX_CENTS,
    )

    @model_validator(mode="after")
    def floor_is_below_cap(self) -> Self:
        if self.floor_cents > self.cap_cents:
            raise ValueError("The bonus's floor is above its cap. Lower the floor or raise the cap.")
        return self


class RoundPay(BaseModel):
    cents: int
    # None for a round that our side broke.
    points: float | None


class Breakdown(BaseModel):
    format_version: Literal[1] = 1
    rounds: list[RoundPay] = []
    drawn_round: int | None = None
    limit: Literal["floor", "cap"] | None = None
    for_rounds: int = 0
    for_waiting: int = 0


def work_out(rule: BonusRule, results: Sequence[Result | None], rng: Random) -> Breakdown:
    """A broken round (None) pays as the person's best, or with no sound round, as the rule says."""
    points = [_points(rule, result) if result else None for result in results]
    sound = [_cents(rule, each) for each in points if each is not None]
    share_of_cap = -(-rule.cap_cents // max(len(results), 1)) if rule.paid_rounds == "all" else rule.cap_cents
    stand_in = share_of_cap if rule.broken_round_cents is None else rule.broken_round_cents
    rounds = [
        RoundPay(cents=max(sound, default=stand_in) if each is None else _cents(rule, each), points=each)
        for each in points
    ]
    drawn = rng.randrange(len(rounds)) if rounds and rule.paid_rounds == "one_at_random" else None
    earned = sum(each.cents for each in rounds) if drawn is None else rounds[drawn].cents
    return Breakdown(
        rounds=rounds,
        drawn_round=None if drawn is None else drawn + 1,
        limit="floor" if earned < rule.floor_cents else "cap" if earned > rule.cap_cents else None,
        for_rounds=min(max(earned, rule.floor_cents), rule.cap_cents),
    )


def _points(rule: BonusRule, result: Result) -> float:
    """As finely as the desk shows them. A bad deal takes nothing from other rounds."""
    gain = result.utility - result.reserved_value
    utility = {"gain": gain, "points": result.utility, "agreement": float(result.agreed)}[rule.measure]
    return max(0.0, round(utility * 100, result.decimals))


def _cents(rule: BonusRule, points: float) -> int:
    return int((Decimal(str(points)) * rule.cents_per_100_points / 100).quantize(Decimal(1), ROUND_HALF_UP))
