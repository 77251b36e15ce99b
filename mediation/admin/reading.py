"""A run laid out for reading: its turns with what lay behind them, and a chart for each topic."""

from dataclasses import dataclass
from typing import Any

from mediation.comparison.measures import MEASURES
from mediation.evaluation.metrics import AUTHORS_UNDEFINED, Definitions, Metrics, compute_metrics
from mediation.evaluation.trajectory import Trajectory
from mediation.runs.record import RecordedTurn, Run
from mediation.scenarios.schema import Agenda

CHART_WIDTH = 400
CHART_HEIGHT = 60
METRICS = ("cc", "tle", "rl", "me", "mi")
DIMENSIONS = ("perception", "emotion", "cognition", "communication")


@dataclass(frozen=True)
class Mark:
    turn: int
    x: str
    y: str
    is_target: bool = True


@dataclass(frozen=True)
class Chart:
    name: str
    first: float
    last: float
    points: str
    interventions: list[Mark]
    drops: list[Mark]


def reading_of(run: Run, judge: str | None = None) -> dict[str, Any]:
    """The context of mediation/admin/reading.html. With an unknown judge, it is the latest's."""
    agenda = run.scenario.public()
    judges = [judgments.judge for judgments in run.judgments]
    judge = judge if judge in judges else next(reversed(judges), None)
    turns = {turn.number: _turn(agenda, turn) for turn in run.conversation}
    context = {"run": run, "turns": list(turns.values()), "judges": judges, **run.provenance(judge)}
    if room := run.room:
        for number, item in turns.items():
            speaker = item["turn"].speaker
            is_stand_in = number > room.taken_over_after.get(speaker, number)
            item["seat_flags"] = ["simulated"] if is_stand_in else room.seat_flags.get(speaker)
    if run.outcome and run.outcome.package:
        context["terms"] = agenda.describe(run.outcome.package)
    if run.outcome:
        votes, points = run.outcome.votes, run.outcome.points
        context["seats"] = [(party, votes.get(party.id), points.get(party.id)) for party in run.briefs]
    if judge is None:
        return context
    trajectory, judgments = run.trajectory_by(judge), run.judgments_by(judge)
    metrics, authors = (compute_metrics(trajectory, definitions) for definitions in Definitions)
    for drop in metrics.drop_events:
        turns[drop.turn]["drop"] = drop
    names = {topic.id: topic.name for topic in agenda.topics}
    for stance in judgments.stances:
        if stance.turn:
            turns[stance.turn]["stances"] = [(names.get(t, t), text) for t, text in stance.stances.items()]
    for judged in judgments.interventions:
        ratings = zip(DIMENSIONS, judged.appraisal.ratings, strict=True) if judged.appraisal else ()
        turns[judged.turn]["ratings"] = [(about, rating) for about, rating in ratings if rating]
    return context | {
        "metrics": metrics,
        "figures": [(MEASURES[key], getattr(metrics, key), _defined(authors, key)) for key in METRICS],
        "charts": _charts(names, trajectory, [drop.turn for drop in metrics.drop_events]),
    }


def _defined(authors: Metrics, key: str) -> float | None:
    value = getattr(authors, key)
    return None if key in ("rl", "me") and value == AUTHORS_UNDEFINED else value


def _turn(agenda: Agenda, turn: RecordedTurn) -> dict[str, Any]:
    return {
        "turn": turn,
        "speaker": agenda.name_of(turn.speaker),
        "move": turn.package and {None: "Tables", True: "Accepts", False: "Refuses"}[turn.vote],
        "terms": agenda.describe(turn.package or {}),
        "thoughts": [(agenda.name_of(thought.thinker), thought) for thought in turn.thoughts],
    }


def _charts(names: dict[str, str], trajectory: Trajectory, drops: list[int]) -> list[Chart]:
    def chart(name: str, series: list[float], topic: str | None) -> Chart:
        def mark(turn: int) -> Mark:
            x, y = CHART_WIDTH * turn / max(1, trajectory.n_turns), CHART_HEIGHT * (1 - series[turn])
            is_target = topic is None or topic in trajectory.mediator_targets.get(turn, [])
            return Mark(turn, f"{x:.1f}", f"{y:.1f}", is_target)

        points = " ".join(f"{point.x},{point.y}" for point in map(mark, range(len(series))))
        return Chart(
            name, series[0], series[-1], points, [*map(mark, trajectory.mediator_turns)], [*map(mark, drops)]
        )

    topics = [chart(names[topic], series, topic) for topic, series in trajectory.consensus.items()]
    return [chart("All topics", trajectory.overall, None), *topics] if len(topics) > 1 else topics
