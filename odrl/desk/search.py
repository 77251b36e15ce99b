"""Finding lawful outcomes, one issue at a time, without listing them."""

from random import Random
from typing import Any

from negotiation.domains.base import FrontierPoint, Outcome
from odrl.desk.contract import Contract
from odrl.desk.side import Side
from parley.welfare import TOLERANCE, pareto_indices

TRIES_PER_SAMPLE = 12
# The frontier keeps one point in each of this many slices of the provider's utility.
FRONTIER_SLICES = 400


def sample(side: Side, role: int, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
    """Start anywhere within the limits, and change issues in a random order toward a utility in the band."""
    fields = side.contract.fields
    gains = {
        field.name: [
            (field.worth(role, value) / len(fields), value) for value in side.limits[field.name].options
        ]
        for field in fields
    }
    found: list[Outcome] = []
    for _ in range(count * TRIES_PER_SAMPLE):
        chosen = {name: rng.choice(options) for name, options in gains.items()}
        target = rng.uniform(low, high)
        for name in rng.sample(list(gains), len(gains)):
            wanted = target - sum(gain for other, (gain, _) in chosen.items() if other != name)
            gaps = [abs(gain - wanted) for gain, _ in gains[name]]
            chosen[name] = gains[name][gaps.index(min(gaps))]
        outcome = {name: value for name, (_, value) in chosen.items()}
        is_in_band = low - TOLERANCE <= side.utility(outcome) <= high + TOLERANCE
        if is_in_band and outcome not in found and side.allows(outcome):
            found.append(outcome)
        if len(found) == count:
            break
    return found


def lawful_frontier(contract: Contract, sides: tuple[Side, Side]) -> list[FrontierPoint]:
    """The Pareto frontier of the deals that are lawful for both, thinned to a few hundred points."""
    points: list[tuple[float, float, tuple[Any, ...]]] = [(0.0, 0.0, ())]
    for field in contract.fields:
        limits = [side.limits[field.name] for side in sides]
        options = {
            (
                field.worth(0, value) / len(contract.fields),
                field.worth(1, value) / len(contract.fields),
            ): value
            for limit in limits
            for value in limit.options
            if all(each.allows(value) for each in limits)
        }
        slices: dict[int, tuple[float, float, tuple[Any, ...]]] = {}
        for first, second, values in points:
            for (gain, other_gain), value in options.items():
                point = first + gain, second + other_gain, (*values, value)
                kept = slices.setdefault(place := round(point[0] * FRONTIER_SLICES), point)
                if point[0] + point[1] > kept[0] + kept[1] + TOLERANCE:
                    slices[place] = point
        if not (points := list(slices.values())):
            return []
    names = [field.name for field in contract.fields]
    deals = [FrontierPoint((a, b), dict(zip(names, values, strict=True))) for a, b, values in points]
    deals = [deal for deal in deals if all(side.allows(deal.outcome) for side in sides)]
    return [deals[index] for index in pareto_indices([deal.utilities for deal in deals])] if deals else []
