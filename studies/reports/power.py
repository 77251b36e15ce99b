"""Whether a pilot finds the effect that was planted in its bots, and how many people that would take."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev, variance

from django.db.models import Q

from parley.analysis import intervals
from studies.design.conditions import label_of
from studies.design.simulation import Simulation
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.models import Pilot
from studies.reports.results import results_of

ALPHA, POWER = 0.05, 0.8


@dataclass(frozen=True)
class Finding:
    measure: str
    difference: float
    # Cohen's d, or within participants the mean difference over its own standard deviation.
    size: float
    p: float
    is_within: bool

    @property
    def p_text(self) -> str:
        return intervals.p_text(self.p)

    @property
    def is_found(self) -> bool:
        return self.p < ALPHA

    @property
    def needed(self) -> int | None:
        """For each level, or within participants in all. None where the pilot cannot tell it from nothing."""
        if not self.is_found:
            return None
        for_alpha, for_power = (NormalDist().inv_cdf(share) for share in (1 - ALPHA / 2, POWER))
        groups = 1 if self.is_within else 2
        return math.ceil(groups * ((for_alpha + for_power) / self.size) ** 2 + for_alpha**2 / (2 * groups))


def findings_of(pilot: Pilot) -> Iterator[Finding]:
    """For each measure of the results page, a t-test of the planted level against the others."""
    from scipy import stats

    if (effect := Simulation(**pilot.simulation).effect) is None:
        return
    selection = Selection(
        pilot.study, True, only=Q(pilot=pilot, exit_status=ExitStatus.DONE), is_summary=True
    )
    label = label_of({effect.factor: effect.level})
    for measure, estimates in results_of(selection, effect.factor).estimates.items():
        planted = next((each.cases for each in estimates if each.condition == label), {})
        elsewhere = defaultdict(list)
        for unit, mean in (
            case for each in estimates if each.condition != label for case in each.cases.items()
        ):
            elsewhere[unit].append(mean)
        others = {unit: fmean(means) for unit, means in elsewhere.items()}
        if len(paired := [planted[unit] - others[unit] for unit in planted if unit in others]) > 1:
            if spread := math.sqrt(variance(paired)):
                yield Finding(
                    measure, fmean(paired), fmean(paired) / spread, stats.ttest_1samp(paired, 0).pvalue, True
                )
        elif min(len(planted), len(others)) > 1:
            first, second = list(planted.values()), list(others.values())
            difference = fmean(first) - fmean(second)
            if spread := math.sqrt((variance(first) + variance(second)) / 2):
                levels = [
                    figure for each in (first, second) for figure in (fmean(each), stdev(each), len(each))
                ]
                p = stats.ttest_ind_from_stats(*levels, equal_var=False).pvalue
                yield Finding(measure, difference, difference / spread, p, False)
