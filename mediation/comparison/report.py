"""Each arm's mean, and its difference from a baseline on paired seeds, with 95% t intervals."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mediation.comparison.measures import MEASURES, WITHOUT, Observation, observe
from mediation.errors import InputError
from mediation.runs.record import Run, rule_based_notice

CONFIDENCE = 0.95
CONTROLS = ("none", WITHOUT, "placebo")


@dataclass(frozen=True)
class Estimate:
    """With fewer than two values, or values that never vary, there is no interval."""

    n: int
    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


@dataclass(frozen=True)
class Report:
    """`means` and `differences` are keyed by measure and then by arm. An undefined one is left out."""

    arms: list[str]
    baseline: str
    means: dict[str, dict[str, Estimate]]
    differences: dict[str, dict[str, Estimate]]
    notice: str | None


def compare(runs: Iterable[Run], baseline: str | None = None, judge: str | None = None) -> Report:
    """Runs that did not finish are left out, and so are the pairs that they belong to."""
    return report_on([observe(run, judge) for run in runs if run.status == "complete"], baseline)


def report_on(observations: Sequence[Observation], baseline: str | None = None) -> Report:
    arms = list(dict.fromkeys(observation.arm for observation in observations))
    _check(observations, arms, baseline)
    baseline = baseline or next((arm for arm in CONTROLS if arm in arms), arms[0])
    means: dict[str, dict[str, Estimate]] = {measure: {} for measure in MEASURES}
    differences: dict[str, dict[str, Estimate]] = {measure: {} for measure in MEASURES}
    for measure in MEASURES:
        values = {
            arm: {
                o.block: v for o in observations if o.arm == arm and (v := o.values.get(measure)) is not None
            }
            for arm in arms
        }
        for arm, own in values.items():
            if own:
                means[measure][arm] = estimate(list(own.values()))
            paired = [own[block] - value for block, value in values[baseline].items() if block in own]
            if paired and arm != baseline:
                differences[measure][arm] = estimate(paired)
    roles = [r for r in ("parties", "mediator", "judge") if any(r in o.rule_based for o in observations)]
    return Report(arms, baseline, means, differences, rule_based_notice(roles))


def estimate(values: Sequence[float]) -> Estimate:
    # SciPy takes a second to import, and the admin imports this module at every start.
    from scipy.special import stdtrit

    mean = statistics.fmean(values)
    if math.isclose(min(values), max(values), abs_tol=1e-12):
        return Estimate(len(values), mean)
    error = statistics.stdev(values) / math.sqrt(len(values))
    margin = float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2)) * error
    return Estimate(len(values), mean, mean - margin, mean + margin)


def _check(observations: Sequence[Observation], arms: list[str], baseline: str | None) -> None:
    if not observations:
        raise InputError("There are no finished runs to compare.")
    if baseline and baseline not in arms:
        raise InputError(f'No run has the mediator "{baseline}". Use {", ".join(arms)}.')
    if len(judges := sorted({observation.judge for observation in observations})) > 1:
        raise InputError(f"The runs were scored by {' and '.join(judges)}. Name one judge for all.")
    if len({(observation.arm, observation.block) for observation in observations}) < len(observations):
        raise InputError("Two runs share a mediator, scenario, difficulty and seed. Give each its own seed.")
