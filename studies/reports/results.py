"""The main outcomes by condition. A participant counts once in each, with the mean of their rounds."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from negotiation.points import POINTS_PER_UTILITY
from parley.analysis.intervals import CONFIDENCE, margin
from studies.design.conditions import label_of
from studies.exports.outcomes import outcomes_in
from studies.exports.participants import people_in
from studies.exports.selection import Selection
from studies.lost_time import is_broken_off
from studies.reports.rooms import ROOM_AGREEMENT, Units, room_values

POINTS = "Points as "
MEASURES = {
    "Agreement rate": lambda outcome: outcome.agreed,
    "Joint gain": lambda outcome: outcome.joint_gain,
    "Distance to the Pareto frontier": lambda outcome: outcome.pareto_distance,
    "Distance to the Nash point": lambda outcome: outcome.nash_distance,
    "Advice adoption": lambda outcome: outcome.advice_adoption,
}
SHARES = ("Agreement rate", "Advice adoption", ROOM_AGREEMENT)


@dataclass(frozen=True)
class Estimate:
    condition: str
    participants: int
    mean: float
    # One participant gives no interval.
    low: float | None
    high: float | None
    # Each participant's or group's mean.
    cases: Mapping[str, float] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Results:
    estimates: dict[str, list[Estimate]]
    rounds: int
    broken_off: int
    flagged: int


def estimate(condition: str, means: Sequence[float], *, is_share: bool = False) -> Estimate:
    """Student's t interval. A share gets Wilson's, which keeps a width when everybody agrees.

    Wilson's is cautious here, since a participant's mean varies no more than a yes or a no does.
    """
    from scipy.special import ndtri

    n, mean, tail = len(means), fmean(means), (1 + CONFIDENCE) / 2
    if n < 2:
        return Estimate(condition, n, mean, None, None)
    if is_share:
        pull = float(ndtri(tail)) ** 2 / n
        centre = (mean + pull / 2) / (1 + pull)
        half = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    else:
        centre, half = mean, margin(means)
    return Estimate(condition, n, mean, centre - half, centre + half)


def results_of(selection: Selection, factor: str = "") -> Results:
    """By every combination of levels, or by one factor's."""
    values: dict[str, dict[str, dict[str, list[float]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    rounds = broken_off = flagged = 0
    # Conditions are listed as the design has its levels, such as low, medium, high.
    ranks = {
        (each.name, level.name): rank
        for version in selection.versions.values()
        for each in version.design.factors
        for rank, level in enumerate(each.levels)
    }
    places: dict[str, list[int]] = {}

    def note(measure: str, levels: dict[str, str], unit: str, value: float | None) -> None:
        if value is not None and (not factor or factor in levels):
            shown = {factor: levels[factor]} if factor else levels
            condition = label_of(shown) or "everyone"
            places[condition] = [ranks[name, level] for name, level in sorted(shown.items())]
            values[measure][condition][unit].append(float(value))

    for batch in selection.batches():
        units = Units(batch)
        for value in room_values(batch):
            note(*value)
        for outcome in outcomes_in(batch):
            visit = outcome.visit
            if visit.round_number is None:
                continue
            if is_broken_off(outcome.session):
                broken_off += 1
                continue
            rounds, flagged = rounds + 1, flagged + bool(outcome.session.flags)
            unit = units.at(visit.participant_id, visit.position)
            # Roles have payoffs of their own, so a mean over both would describe neither.
            shown = POINTS_PER_UTILITY * (outcome.seat.discounted_utility or 0)
            note(f"{POINTS}{outcome.seat}", visit.levels, unit, shown)
            for measure, read in MEASURES.items():
                note(measure, visit.levels, unit, read(outcome))
            for scale, score in outcome.scales.items():
                note(f"Scale: {scale}, by round", visit.levels, unit, score)
        for person in people_in(batch):
            unit = units.at(person.participant.pk, person.participant.position)
            for scale, score in person.scales.items():
                note(f"Scale: {scale}", person.participant.cell, unit, score)
    estimates = {
        measure: [
            _estimate_of(condition, {unit: fmean(own) for unit, own in people.items()}, measure)
            for condition, people in sorted(values[measure].items(), key=lambda pair: places[pair[0]])
        ]
        for measure in sorted(values, key=_rank)
    }
    return Results(estimates, rounds, broken_off, flagged)


def _estimate_of(condition: str, cases: dict[str, float], measure: str) -> Estimate:
    return replace(estimate(condition, list(cases.values()), is_share=measure in SHARES), cases=cases)


def _rank(measure: str) -> tuple[int, str]:
    known = list(MEASURES)
    return (
        -1 if measure.startswith(POINTS) else known.index(measure) if measure in known else len(known)
    ), measure
