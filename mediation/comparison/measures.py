"""One run as one row of numbers."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pydantic import BaseModel, Field

from mediation.evaluation.metrics import compute_metrics
from mediation.evaluation.trajectory import Trajectory
from mediation.runs.record import Configuration, Run

WITH, WITHOUT = "with it", "without it"


class Measure(NamedTuple):
    label: str
    meaning: str


MEASURES = {
    "cc": Measure("Consensus change (CC)", "Consensus over the last ten turns, minus the first ten."),
    "final_consensus": Measure("Final consensus", "After the last turn, from 0 to 1."),
    "agreement": Measure("Agreement", "Whether the final vote was unanimous. Needs no judge."),
    "efficiency": Measure("Efficiency", "The joint gain, as a share of the best possible. Needs no judge."),
    "pareto_optimal": Measure("Pareto optimal", "Whether no package beats the deal for all. Deals only."),
    "fairness": Measure("Fairness", "The smallest gain over the largest. Deals only."),
    "tle": Measure("Topic efficiency (TLE)", "Consensus gained for each mention of a topic."),
    "rl": Measure("Response latency (RL)", "Turns from a drop to the next intervention. Lower is quicker."),
    "me": Measure("Effectiveness (ME)", "It flatters: even a placebo scores. Compare it with the placebo's."),
    "mi": Measure("Intelligence (MI)", "The judge's rating of the interventions, from 1 to 5."),
    "interventions": Measure("Interventions", "Turns that the mediator took from the parties."),
}


class Observation(BaseModel):
    """`arm` is what is compared. Runs with the same scenario, difficulty and seed are paired."""

    arm: str
    scenario: str
    difficulty: str | None
    seed: int | None
    judge: str
    rule_based: list[str]
    failed_calls: int
    failed_judgments: int
    values: dict[str, float | None]
    overall: list[float]
    history_shortened: bool = False
    # Tells apart those that have all else in common, such as two transcripts of one name.
    repeat: int = Field(0, exclude=True)

    @property
    def block(self) -> tuple[str, str | None, int | None, int]:
        return self.scenario, self.difficulty, self.seed, self.repeat


def number_repeats(observations: Iterable[Observation]) -> None:
    seen: Counter[object] = Counter()
    for observation in observations:
        key = observation.arm, observation.block[:-1]
        observation.repeat = seen[key]
        seen[key] += 1


def arm_of(config: Configuration) -> str:
    if config.fork:
        return WITH if config.fork.keeps_intervention else WITHOUT
    return config.mediator or config.source


def observe(run: Run, judge: str | None = None) -> Observation:
    config, judgments, trajectory = run.configuration, run.judgments_by(judge), run.trajectory_by(judge)
    if config.fork:
        trajectory = _parties_alone(trajectory, config.fork.turn if config.fork.keeps_intervention else None)
    found = {
        **compute_metrics(trajectory).model_dump(),
        **(run.outcome.model_dump() if run.outcome else {}),
        "final_consensus": trajectory.overall[-1] if trajectory.overall else None,
        "interventions": None if config.fork else len(trajectory.mediator_turns),
    }
    return Observation(
        arm=arm_of(config),
        scenario=config.scenario,
        difficulty=config.difficulty,
        seed=config.seed,
        judge=judgments.judge,
        rule_based=run.rule_based_roles(judge),
        failed_calls=len(run.failures),
        failed_judgments=len(judgments.failed),
        values={measure: found.get(measure) for measure in MEASURES},
        overall=trajectory.overall,
        history_shortened=run.history_shortened,
    )


def _parties_alone(trajectory: Trajectory, forked_turn: int | None) -> Trajectory:
    """A fork's branch without its interventions and the forked turn, which would differ by themselves."""
    kept = [turn for turn in range(trajectory.n_turns + 1) if turn != forked_turn]
    return Trajectory(
        n_turns=len(kept) - 1,
        consensus={topic: [series[turn] for turn in kept] for topic, series in trajectory.consensus.items()},
        mentions={
            topic: [kept.index(turn) for turn in turns if turn != forked_turn]
            for topic, turns in trajectory.mentions.items()
        },
    )
