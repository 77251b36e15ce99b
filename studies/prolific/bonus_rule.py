"""From a person's rounds to their bonus."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from negotiation.specs import Spec

MAX_CENTS = 20_000


class BonusRule(Spec):
    currency: Literal["GBP", "USD"] = "GBP"
    # gain: points above the reserved value. points: all of them. agreement: 100 points for a deal.
    measure: Literal["gain", "points", "agreement"] = "gain"
    cents_per_100_points: int = Field(default=100, ge=0, le=MAX_CENTS)
    paid_rounds: Literal["all", "one_at_random"] = "all"
    floor_cents: int = Field(default=0, ge=0, le=MAX_CENTS)
    cap_cents: int = Field(default=200, ge=0, le=MAX_CENTS)
    # For somebody with no sound round to go by. None is the round's share of the cap.
    broken_round_cents: int | None = Field(default=None, ge=0, le=MAX_CENTS)

    @model_validator(mode="after")
    def floor_is_below_cap(self) -> Self:
        if self.floor_cents > self.cap_cents:
            raise ValueError("The bonus's floor is above its cap. Lower the floor or raise the cap.")
        return self


class Result(BaseModel):
    """Of a round that ran to its end."""

    utility: float
    reserved_value: float
    agreed: bool


class RoundPay(BaseModel):
    cents: int
    # None for a round that our side broke.
    points: float | None


class Working(BaseModel):
    format_version: Literal[1] = 1
    rounds: list[RoundPay] = []
    drawn_round: int | None = None
    limit: Literal["floor", "cap"] | None = None
    for_rounds: int = 0
    for_waiting: int = 0


def work_out(rule: BonusRule, results: Sequence[Result | None], rng: Random) -> Working:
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
    return Working(
        rounds=rounds,
        drawn_round=None if drawn is None else drawn + 1,
        limit="floor" if earned < rule.floor_cents else "cap" if earned > rule.cap_cents else None,
        for_rounds=min(max(earned, rule.floor_cents), rule.cap_cents),
    )


def _points(rule: BonusRule, result: Result) -> float:
    """To the tenth of a point that the desk shows. A bad deal takes nothing from other rounds."""
    gain = result.utility - result.reserved_value
    utility = {"gain": gain, "points": result.utility, "agreement": float(result.agreed)}[rule.measure]
    return max(0.0, round(utility * 100, 1))


def _cents(rule: BonusRule, points: float) -> int:
    return int((Decimal(str(points)) * rule.cents_per_100_points / 100).quantize(Decimal(1), ROUND_HALF_UP))
