"""Each arm's mean, and its difference from a baseline on paired seeds, with 95% t intervals."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from mediation.comparison.measures import MEASURES, WITHOUT, Observation, number_repeats, observe
from mediation.errors import InputError
from mediation.runs.record import Run, rule_based_notice
from parley.analysis.intervals import margin

CONTROLS = ("none", WITHOUT, "placebo", "social-placebo", "generic-placebo")
# As `benchmarks/mediation_controls.py` measures it.
NO_BENEFIT = "Expect no benefit: these parties mostly agree alone, and these mediators find no better deals."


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

    @property
    def as_difference(self) -> str:
        """With enough decimals that an interval which excludes zero is seen to."""
        ends = [] if self.low is None or self.high is None else [self.low, self.high]
        nearest = min(map(abs, ends)) if self.excludes_zero else 1
        digits = max(3, math.ceil(-math.log10(nearest)))
        interval = f" [{self.low:z.{digits}f}, {self.high:z.{digits}f}]" if ends else ""
        return f"{self.mean:+z.{digits}f}{interval}"


@dataclass(frozen=True)
class Report:
    """`means` and `differences` are keyed by measure and then by arm. An undefined one is left out."""

    arms: list[str]
    baseline: str
    means: dict[str, dict[str, Estimate]]
    differences: dict[str, dict[str, Estimate]]
    notice: str | None
    # For each arm, how many calls and how many judgments failed.
    failures: dict[str, tuple[int, int]] = field(default_factory=dict)
    left_out: int = 0
    # The judge, scenario and difficulty that the runs were narrowed to.
    filters: dict[str, str] = field(default_factory=dict)
    shortened: int = 0

    @property
    def caption(self) -> str:
        """What must be said under any figure."""
        narrowed = [f"{name.title()}: {value}." for name, value in self.filters.items() if value]
        failed = [
            f"With “{arm}”, {calls} calls and {judgments} judgments failed."
            for arm, (calls, judgments) in self.failures.items()
            if calls or judgments
        ]
        left_out = f"Failed or unfinished runs left out: {self.left_out}." if self.left_out else ""
        shortened = f"Runs that outgrew a model's context: {self.shortened}." if self.shortened else ""
        return " ".join(filter(None, [*narrowed, *failed, left_out, shortened, self.notice]))


def compare(runs: Iterable[Run], baseline: str | None = None, judge: str | None = None) -> Report:
    """Runs that did not finish are left out, and so are the pairs that they belong to."""
    runs = list(runs)
    observations = [observe(run, judge) for run in runs if run.status == "complete"]
    number_repeats(seen for seen in observations if seen.seed is None)
    return replace(report_on(observations, baseline), left_out=len(runs) - len(observations))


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
    failures = {
        arm: (
            sum(o.failed_calls for o in observations if o.arm == arm),
            sum(o.failed_judgments for o in observations if o.arm == arm),
        )
        for arm in arms
    }
    shortened = sum(observation.history_shortened for observation in observations)
    notice = rule_based_notice(roles)
    if {"parties", "mediator"} <= {*roles}:
        notice = f"{notice} {NO_BENEFIT}"
    return Report(arms, baseline, means, differences, notice, failures, shortened=shortened)


def estimate(values: Sequence[float]) -> Estimate:
    mean = statistics.fmean(values)
    if math.isclose(min(values), max(values), abs_tol=1e-12):
        return Estimate(len(values), mean)
    half = margin(values)
    return Estimate(len(values), mean, mean - half, mean + half)


def _check(observations: Sequence[Observation], arms: list[str], baseline: str | None) -> None:
    if not observations:
        raise InputError("There are no finished runs to compare.")
    if baseline and baseline not in arms:
        raise InputError(f'No run has the mediator "{baseline}". Use {", ".join(arms)}.')
    if len(judges := sorted({observation.judge for observation in observations})) > 1:
        raise InputError(f"The runs were scored by {' and '.join(judges)}. Name one judge for all.")
    if len({(observation.arm, observation.block) for observation in observations}) < len(observations):
        raise InputError("Two runs share a mediator, scenario, difficulty and seed. Give each its own seed.")
