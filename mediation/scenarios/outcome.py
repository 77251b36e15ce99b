"""What a final vote is worth, from the parties' points alone."""

import numpy as np
from pydantic import BaseModel

from mediation.scenarios.packages import acceptable_points, points_table
from mediation.scenarios.schema import Package, Scenario
from parley import welfare


class Outcome(BaseModel):
    """A vote of None is one whose call failed. If the result hangs on it, the result is None too.

    A party's gain is its points above its walk-away value, as a share of the most that it could gain.
    `efficiency` and `nash_ratio` compare the sum and the product of the gains with the best among the
    packages that all could accept. `fairness` is the smallest gain over the largest.
    """

    package: Package | None
    votes: dict[str, bool | None]
    agreement: bool | None
    points: dict[str, float] = {}
    pareto_optimal: bool | None = None
    efficiency: float | None = None
    nash_ratio: float | None = None
    fairness: float | None = None


def outcome_of(scenario: Scenario, package: Package | None, votes: dict[str, bool | None]) -> Outcome:
    ballots = [votes.get(party.id) for party in scenario.parties]
    agreement = False if package is None or False in ballots else None if None in ballots else True
    outcome = Outcome(package=package, votes=votes, agreement=agreement)
    if agreement is None:
        return outcome

    floors = np.array([party.walk_away for party in scenario.parties])
    room = np.array([party.best_points for party in scenario.parties]) - floors
    points = np.array([p.points_for(package) for p in scenario.parties]) if package and agreement else floors
    gains, possible = (points - floors) / room, (acceptable_points(scenario) - floors) / room
    outcome.points = {party.id: float(value) for party, value in zip(scenario.parties, points, strict=True)}
    if best_sum := possible.sum(axis=1).max(initial=0):
        outcome.efficiency = float(gains.sum() / best_sum)
    if best_product := possible.prod(axis=1).max(initial=0):
        outcome.nash_ratio = float(welfare.nash_product(list(gains), [0] * len(gains)) / best_product)
    if agreement:
        margins = points_table(scenario) - points
        is_better = (margins >= -welfare.TOLERANCE).all(axis=1) & (margins > welfare.TOLERANCE).any(axis=1)
        outcome.pareto_optimal = not is_better.any()
        outcome.fairness = float(max(0, gains.min()) / gains.max()) if gains.max() > 0 else None
    return outcome
