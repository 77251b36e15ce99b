"""CC, TLE, RL, ME and MI, in our default definitions and in those of ProMediate's authors."""

import math
from collections.abc import Iterable
from enum import StrEnum
from statistics import fmean

from pydantic import BaseModel

from mediation.evaluation.trajectory import Trajectory

CC_WINDOW = 10
DROP_WINDOW = 10
DROP_THRESHOLD = 0.1
ME_WINDOW = 5
# In binary floating point, 0.8 - 0.7 is more than 0.1.
ROUNDING = 1e-9
AUTHORS_UNDEFINED = -1.0


class Definitions(StrEnum):
    DEFAULT = "default"
    AUTHORS = "authors"


class Drop(BaseModel):
    turn: int
    answered_at: int | None
    latency: int | None


class Metrics(BaseModel):
    """An undefined metric is None. The long names give NaN instead, so that they can be formatted."""

    definitions: Definitions
    cc: float | None
    tle: float | None
    rl: float | None
    me: float | None
    mi: float | None
    rl_seconds: float | None
    cc_windows_overlap: bool | None
    cc_adaptive_window: float | None
    tle_by_topic: dict[str, float | None]
    drop_events: list[Drop]
    drops_unanswered: int
    me_by_turn: dict[int, float | None]

    @property
    def consensus_change(self) -> float:
        return _or(self.cc, math.nan)

    @property
    def topic_level_efficiency(self) -> float:
        return _or(self.tle, math.nan)

    @property
    def response_latency(self) -> float:
        return _or(self.rl, math.nan)

    @property
    def mediator_effectiveness(self) -> float:
        return _or(self.me, math.nan)

    @property
    def mediator_intelligence(self) -> float:
        return _or(self.mi, math.nan)


def compute_metrics(trajectory: Trajectory, definitions: str = Definitions.DEFAULT) -> Metrics:
    authors = Definitions(definitions) is Definitions.AUTHORS
    overall = trajectory.overall
    cc = _change(overall, CC_WINDOW)
    efficiency = _authors_efficiency if authors else _efficiency
    tle_by_topic = {
        topic: efficiency(series, trajectory.mentions.get(topic, []))
        for topic, series in trajectory.consensus.items()
    }
    drops = _authors_drops(trajectory) if authors else _drops(trajectory)
    me_by_turn = {turn: _effectiveness(trajectory, turn, authors) for turn in trajectory.mediator_turns}
    rl, me = mean_of_known(drop.latency for drop in drops), mean_of_known(me_by_turn.values())
    ratings = [mean_of_known(scores) for scores in trajectory.scores_per_intervention]
    return Metrics(
        definitions=Definitions(definitions),
        cc=cc,
        tle=mean_of_known(tle_by_topic.values()),
        rl=_or(rl, AUTHORS_UNDEFINED) if authors else rl,
        me=_or(me, AUTHORS_UNDEFINED) if authors else me,
        mi=mean_of_known(_or(rating, 0) if authors else rating for rating in ratings),
        rl_seconds=mean_of_known(_seconds_to_answer(trajectory.seconds, drop) for drop in drops),
        cc_windows_overlap=None if cc is None else len(overall) < 2 * CC_WINDOW,
        cc_adaptive_window=_change(overall, min(CC_WINDOW, len(overall) // 2)),
        tle_by_topic=tle_by_topic,
        drop_events=drops,
        drops_unanswered=sum(drop.answered_at is None for drop in drops),
        me_by_turn=me_by_turn,
    )


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _or(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


def _change(series: list[float], window: int) -> float | None:
    return fmean(series[-window:]) - fmean(series[:window]) if 0 < window <= len(series) else None


def _efficiency(series: list[float], mentions: list[int]) -> float | None:
    return (series[-1] - series[0]) / len(mentions) if mentions else None


def _authors_efficiency(series: list[float], mentions: list[int]) -> float | None:
    change = _change([series[turn] for turn in mentions], len(mentions) // 5)
    return 0.0 if change is None else change / len(mentions)


def _drops(trajectory: Trajectory) -> list[Drop]:
    overall = trajectory.overall
    drops: list[Drop] = []
    for turn in range(1, len(overall)):
        since = max(drops[-1].turn if drops else 0, turn - DROP_WINDOW)
        if max(overall[since:turn]) - overall[turn] > DROP_THRESHOLD + ROUNDING:
            drops.append(_answered(trajectory, turn, counted_from=turn))
    return drops


def _authors_drops(trajectory: Trajectory) -> list[Drop]:
    overall = trajectory.overall
    return [
        _answered(trajectory, turn, counted_from=turn + 1)
        for turn in range(DROP_WINDOW, len(overall))
        if overall[turn - DROP_WINDOW] - overall[turn] > DROP_THRESHOLD
    ]


def _answered(trajectory: Trajectory, turn: int, counted_from: int) -> Drop:
    answer = next((later for later in trajectory.mediator_turns if later > counted_from), None)
    return Drop(turn=turn, answered_at=answer, latency=None if answer is None else answer - counted_from)


def _seconds_to_answer(seconds: dict[int, float], drop: Drop) -> float | None:
    if drop.answered_at in seconds and drop.turn in seconds:
        return seconds[drop.answered_at] - seconds[drop.turn]
    return None


def _effectiveness(trajectory: Trajectory, turn: int, authors: bool) -> float | None:
    """The slope after the turn minus the slope before it, over the topics that it targets."""
    if not ME_WINDOW + (2 if authors else 1) <= turn <= trajectory.n_turns - ME_WINDOW:
        return None
    start = turn - 1 if authors else turn
    targeted = (trajectory.consensus[topic] for topic in trajectory.mediator_targets.get(turn, []))
    return mean_of_known(
        ((c[start + ME_WINDOW] - c[start]) - (c[turn - 1] - c[turn - 1 - ME_WINDOW])) / ME_WINDOW
        for c in targeted
    )
