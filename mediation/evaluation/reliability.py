"""How far two judges of one conversation agree."""

import itertools
import statistics
from collections.abc import Mapping

from pydantic import BaseModel

from mediation.evaluation.metrics import mean_of_known
from mediation.evaluation.trajectory import Trajectory


class JudgeAgreement(BaseModel):
    """Over every turn of every topic that both scored.

    Two series that both rise correlate well whatever they make of each turn, so `change_correlation`,
    of the steps from turn to turn, is the harder test.
    """

    judges: tuple[str, str]
    correlation: float | None
    change_correlation: float | None
    mean_absolute_difference: float | None


def judge_agreement(trajectories: Mapping[str, Trajectory]) -> list[JudgeAgreement]:
    agreements = []
    for first, second in itertools.combinations(trajectories, 2):
        ours, theirs = trajectories[first].consensus, trajectories[second].consensus
        series = [list(zip(ours[topic], theirs[topic], strict=True)) for topic in ours if topic in theirs]
        levels = [pair for topic in series for pair in topic]
        steps = [(b[0] - a[0], b[1] - a[1]) for topic in series for a, b in itertools.pairwise(topic)]
        agreements.append(
            JudgeAgreement(
                judges=(first, second),
                correlation=_correlation(levels),
                change_correlation=_correlation(steps),
                mean_absolute_difference=mean_of_known(abs(a - b) for a, b in levels),
            )
        )
    return agreements


def _correlation(pairs: list[tuple[float, float]]) -> float | None:
    first, second = [a for a, _ in pairs], [b for _, b in pairs]
    # A constant series has no correlation, though rounding in its mean can make one up.
    return statistics.correlation(first, second) if len({*first}) > 1 and len({*second}) > 1 else None
