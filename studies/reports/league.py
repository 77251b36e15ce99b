"""A league's leaderboard: how each agent did against people, and how they rated it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Q

from negotiation.models import Session
from negotiation.points import POINTS_PER_UTILITY
from studies.exit_statuses import ExitStatus
from studies.exports.outcomes import outcomes_in
from studies.exports.selection import Selection
from studies.lost_time import is_broken_off
from studies.models import Study
from studies.reports.results import Estimate, estimate
from studies.steps.league import PASSED_OVER

POINTS, AGREEMENT = "Its points", "Agreement"


@dataclass(frozen=True)
class Standing:
    agent: str
    rounds: int
    failures: int
    passed_over: int
    figures: list[Estimate | None]


@dataclass(frozen=True)
class Leaderboard:
    measures: list[str]
    standings: list[Standing]


def leaderboard_of(study: Study, *, tests: bool = False, fewest: int = 1) -> Leaderboard:
    """From those who finished. A figure needs the `fewest` people, so that none is one person's answer."""
    selection = Selection(
        study, include_test=True, only=Q(is_test=tests, exit_status=ExitStatus.DONE), is_summary=True
    )
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    failures, passed = Counter[str](), Counter[str]()
    for outcome in (
        each for batch in selection.batches() for each in outcomes_in(batch) if each.visit.opponent
    ):
        name, session = outcome.visit.opponent, outcome.session
        passed.update(filter(None, session.flags.get(PASSED_OVER, "").splitlines()[1:]))
        has_failed = session.status == Session.Status.PARTNER_FAILED
        failures[name] += has_failed
        # An agent that fails gets what no deal gives, or it could dodge a bad round by falling silent.
        if has_failed or not is_broken_off(session):
            values[name][POINTS].append(POINTS_PER_UTILITY * (outcome.other_seat.discounted_utility or 0))
            values[name][AGREEMENT].append(bool(outcome.agreed))
            for scale, score in outcome.scales.items():
                values[name][f"Rating: {scale}"].append(score)
    measures = list(
        dict.fromkeys([POINTS, AGREEMENT, *(measure for own in values.values() for measure in own)])
    )

    def figure(name: str, measure: str) -> Estimate | None:
        found = values[name][measure]
        return estimate(name, found, is_share=measure == AGREEMENT) if len(found) >= fewest else None

    standings = [
        Standing(
            name,
            len(values[name][POINTS]),
            failures[name],
            passed[name],
            [figure(name, each) for each in measures],
        )
        for name in sorted({*values, *passed})
    ]
    standings.sort(key=lambda one: -one.figures[0].mean if one.figures[0] else float("inf"))
    return Leaderboard(measures, standings)
