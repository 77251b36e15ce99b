"""One run as one row of numbers."""

from typing import NamedTuple

from pydantic import BaseModel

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

    @property
    def block(self) -> tuple[str, str | None, int | None]:
        return self.scenario, self.difficulty, self.seed


def arm_of(config: Configuration) -> str:
    if config.fork:
        return WITH if config.fork.keeps_intervention else WITHOUT
    return config.mediator or config.source


def observe(run: Run, judge: str | None = None) -> Observation:
    config, judgments, trajectory = run.configuration, run.judgments_by(judge), run.trajectory_by(judge)
    found = {
        **run.metrics_by(judge).model_dump(),
        **(run.outcome.model_dump() if run.outcome else {}),
        "final_consensus": trajectory.overall[-1] if trajectory.overall else None,
        "interventions": len(trajectory.mediator_turns),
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
    )
