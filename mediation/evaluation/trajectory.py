"""Consensus over time: all that the metrics need to know of a conversation."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from mediation.conversation import Talk
from mediation.evaluation.judgments import NOT_APPLICABLE, Judgments, Pair, Share

MAX_FAILED_SHARE = 0.5


def _rating_or_none(value: float | None) -> float | None:
    if value is None or value == NOT_APPLICABLE:
        return None
    if not 1 <= value <= 5:
        raise ValueError("A rating is from 1 to 5, or -1 or null where it does not apply")
    return value


TurnNumbers = Annotated[list[int], AfterValidator(lambda numbers: sorted(set(numbers)))]


class Trajectory(BaseModel):
    """Each series has `n_turns` + 1 values, and index 0 is the opening. A topic with no score has none."""

    n_turns: int = Field(ge=0)
    consensus: dict[str, list[Share]]
    overall: list[Share] = []
    mediator_turns: TurnNumbers = []
    mediator_targets: dict[int, list[str]] = {}
    mentions: dict[str, TurnNumbers] = {}
    scores_per_intervention: list[list[Annotated[float | None, AfterValidator(_rating_or_none)]]] = []
    # When each turn was made, in a live room.
    seconds: dict[int, float] = {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for name, series in [*self.consensus.items(), *([("overall", self.overall)] if self.overall else [])]:
            if len(series) != self.n_turns + 1:
                raise ValueError(
                    f'"{name}" has {len(series)} values. Give {self.n_turns + 1}: the opening and each turn'
                )
        for numbers in self.mediator_turns, *self.mentions.values():
            if outside := [number for number in numbers if not 1 <= number <= self.n_turns]:
                raise ValueError(f"There is no turn {outside[0]}. Turns run from 1 to {self.n_turns}")
        targeted = [topic for topics in self.mediator_targets.values() for topic in topics]
        if unknown := [topic for topic in (*self.mentions, *targeted) if topic not in self.consensus]:
            raise ValueError(f'The topic "{unknown[0]}" has no series. Add it under "consensus"')
        self.overall = self.overall or _means(self.consensus.values())
        return self


def trajectory_of(talk: Talk, judgments: Judgments) -> Trajectory:
    """A pair keeps its nearest known score where one is missing. With most missing, there are no series."""
    is_usable = len(judgments.failed) <= MAX_FAILED_SHARE * len(judgments.all)
    scores: dict[str, dict[Pair, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for judgment in judgments.pairs if is_usable else ():
        for topic, agreement in judgment.scores.items():
            scores[topic][judgment.pair][judgment.turn] = agreement.overall
    topics = [topic.id for topic in talk.agenda.topics if topic.id in scores]
    appraisals = {j.turn: j.appraisal for j in judgments.interventions if j.appraisal and is_usable}
    targets = {turn: [t for t in topics if t in appraisal.targets] for turn, appraisal in appraisals.items()}
    named = targets | {reading.turn: list(reading.stances) for reading in judgments.stances if reading.turn}
    return Trajectory(
        n_turns=len(talk.turns),
        consensus={
            topic: _means(_carried(known, len(talk.turns)) for known in scores[topic].values())
            for topic in topics
        },
        mediator_turns=[turn.number for turn in talk.turns if turn.is_mediator],
        mediator_targets=targets,
        mentions={topic: [turn for turn in named if topic in named[turn]] for topic in topics},
        scores_per_intervention=[appraisal.ratings for appraisal in appraisals.values()],
    )


def _carried(known: dict[int, float], n_turns: int) -> list[float]:
    series = [known[min(known)]]
    for turn in range(1, n_turns + 1):
        series.append(known.get(turn, series[-1]))
    return series


def _means(series: Iterable[list[float]]) -> list[float]:
    return [fmean(values) for values in zip(*series, strict=True)]
