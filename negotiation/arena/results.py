"""What an encounter came to, and the ranking over all of them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from negotiation.arena.models import Encounter
from negotiation.domains.base import Domain
from negotiation.models import Session
from parley.analysis.intervals import margin
from parley.welfare import joint_gain

MEASURES = {
    "claimed": "Value claimed",
    "created": "Value created",
    "agreement": "Agreement",
    "rating": "Counterpart's rating",
    "utility": "Utility",
}


class Result(NamedTuple):
    """A side's rating is the one that its counterpart gave."""

    status: str
    first_utility: float
    second_utility: float
    first_claimed: float | None
    second_claimed: float | None
    created: float | None
    first_rating: int | None
    second_rating: int | None
    moves: int
    flags: str


class Figure(NamedTuple):
    mean: float
    # Half the width of the interval. One case gives none.
    margin: float | None


@dataclass(frozen=True)
class Standing:
    agent: str
    encounters: int
    figures: dict[str, Figure | None]


@lru_cache(maxsize=128)
def _most_joint_gain(domain: Domain) -> float:
    reserved = [role.reserved_value for role in domain.scenario.roles]
    return max((joint_gain(point.utilities, reserved) for point in domain.frontier() or ()), default=0)


def result_of(session: Session, ratings: list[int | None]) -> Result:
    seats, domain = session.read_seats(), session.domain
    gains = [(seat.utility or 0) - seat.reserved_value for seat in seats]
    rooms = [domain.utility_range(seat.role)[1] - seat.reserved_value for seat in seats]
    claimed = [gain / room if room > 0 else None for gain, room in zip(gains, rooms, strict=True)]
    most = _most_joint_gain(domain)
    return Result(
        session.status,
        seats[0].discounted_utility or 0,
        seats[1].discounted_utility or 0,
        claimed[0],
        claimed[1],
        sum(gains) / most if most > 0 else None,
        ratings[1],
        ratings[0],
        session.move_count,
        " ".join(sorted(session.flags)),
    )


def ranking(encounters: Iterable[Encounter]) -> list[Standing]:
    """Best first by value claimed. An agent's encounters with one opponent in one scenario count as one case.

    Repeats of strategies that never vary would otherwise shrink the intervals for nothing.
    """
    cases: dict[str, dict[tuple[str, str], list[dict[str, float | None]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for encounter in encounters:
        for agent, opponent, values in _sides(encounter):
            cases[agent][encounter.scenario, opponent].append(values)
    standings = [
        Standing(agent, sum(map(len, own.values())), {name: _figure(own.values(), name) for name in MEASURES})
        for agent, own in cases.items()
    ]
    return sorted(standings, key=lambda one: -(one.figures["claimed"] or Figure(-math.inf, None)).mean)


def _sides(encounter: Encounter) -> Iterator[tuple[str, str, dict[str, float | None]]]:
    result = encounter.result
    shared = {"created": result["created"], "agreement": float(result["status"] == Session.Status.AGREED)}
    for side, other in (("first", "second"), ("second", "first")):
        own = {name: result[f"{side}_{name}"] for name in ("claimed", "rating", "utility")}
        yield getattr(encounter, side), getattr(encounter, other), shared | own


def _figure(cases: Iterable[list[dict[str, float | None]]], name: str) -> Figure | None:
    known = ([value for values in case if (value := values[name]) is not None] for case in cases)
    means = [fmean(values) for values in known if values]
    return Figure(fmean(means), margin(means) if len(means) > 1 else None) if means else None
