"""Simulate and evaluate in one call each."""

from collections.abc import Callable

from mediation.errors import InputError
from mediation.evaluation.judgments import Judge
from mediation.evaluation.model_based import DEFAULT_WORKERS, ModelJudge
from mediation.evaluation.rule_based import RuleBasedJudge
from mediation.evaluation.tracker import track
from mediation.llm import Client
from mediation.runs.record import Run
from mediation.simulation.config import SimulationConfig
from mediation.simulation.forks import branch
from mediation.simulation.loop import Simulation


def simulate(
    config: SimulationConfig, run: Run | None = None, on_step: Callable[[Run], None] = lambda run: None
) -> Run:
    """Play a new run to its final vote, or play `run` on."""
    simulation = Simulation(config, run)
    while not simulation.is_over:
        simulation.step()
        on_step(simulation.run)
    return simulation.run


def evaluate(
    run: Run, judge_client: Client | None = None, workers: int = DEFAULT_WORKERS, *, server: str = ""
) -> Run:
    """Add this judge's reading to the run. A judge that has read it is asked only for what is missing."""
    if judge_client is None and run.configuration.source == "transcript":
        raise InputError("The rule-based judge cannot read free text. Name a model as the judge.")
    judge: Judge = ModelJudge(judge_client, workers) if judge_client else RuleBasedJudge()
    same = (j for j in run.judgments if (j.judge, j.prompts_digest) == (judge.name, judge.prompts_digest))
    run.keep(track(run.talk, run.briefs, judge, next(same, None)).model_copy(update={"server": server}))
    return run


def run_and_evaluate(config: SimulationConfig, judge_client: Client | None = None) -> Run:
    return evaluate(simulate(config), judge_client)


def fork(
    run: Run, turn: int, config: SimulationConfig, judge_client: Client | None = None
) -> tuple[Run, Run]:
    """Continue `run` with the intervention at `turn`, and without it, both from `config`'s seed."""

    def play(keeps_intervention: bool) -> Run:
        start = branch(run, turn, keeps_intervention=keeps_intervention, seed=config.seed)
        return evaluate(simulate(config, start), judge_client)

    return play(True), play(False)
