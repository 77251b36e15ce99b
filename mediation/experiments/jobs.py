"""Playing and judging one run of an experiment, a slice at a time."""

import time
from datetime import timedelta

from mediation import archive
from mediation.catalogue import mediator_named
from mediation.comparison.measures import WITH
from mediation.experiments import actions
from mediation.experiments.plan import Plan, plan_of
from mediation.experiments.replies import SavedCompletion
from mediation.llm import Client
from mediation.models import Experiment, Trial
from mediation.runner import evaluate
from mediation.runs.record import Run
from mediation.simulation.config import SimulationConfig
from mediation.simulation.failures import rewind, why_failed
from mediation.simulation.forks import branch
from mediation.simulation.loop import Simulation
from parley.batches import actions as batches
from parley.batches.jobs import TaskWork
from parley.jobs.models import Queue
from parley.llm.core import LLMError

SLICE_SECONDS = 20


class RuleBasedTrial(TaskWork):
    model = Experiment
    max_attempts = 5
    # Judging is one slice, and every call in it has a time-out of its own.
    time_limit = timedelta(hours=2)

    def perform(self, batch: Experiment, task: Trial) -> None:
        try:
            self._advance(task, plan_of(batch))
        except LLMError as error:
            with self.holding():
                batches.stop(Experiment, batch.pk, str(error).replace(batch.scope, "the experiment"))

    def _advance(self, trial: Trial, plan: Plan) -> None:
        calls = {role: SavedCompletion(trial, role, model, self.claim) for role, model in plan.models.items()}
        clients = {
            role: Client(plan.name_for(role), calls[role], plan.prompts, constrained=model.prompt_version > 1)
            for role, model in plan.models.items()
        }
        run = trial.run.read() if trial.run else None
        if run is None or run.status != "complete":
            run = self._play(_simulation(plan, trial.position, clients, run), calls)
        if run.status == "complete":
            self._judge(run, clients.get("judge"), plan.judge_server)

    def _play(self, simulation: Simulation, calls: dict[str, SavedCompletion]) -> Run:
        """Ends the job, unless the run is ready to be judged."""
        run, until = simulation.run, time.monotonic() + SLICE_SECONDS
        while True:
            simulation.step()
            had_outage = "parties" in calls and calls["parties"].has_failed
            if error := why_failed(run, had_outage=had_outage) if simulation.is_over else "":
                run.status = "failed"
            is_last = simulation.is_over or time.monotonic() > until
            if is_last or calls:
                with self.holding(finishing=is_last and run.status != "complete") as (experiment, held):
                    actions.checkpoint(held, run)
                    if error:
                        batches.finish(experiment, held, error)
                    elif is_last and not simulation.is_over:
                        batches.queue_slice(experiment, held)
            if is_last:
                return run

    def _judge(self, run: Run, client: Client | None, server: str) -> None:
        judgments = evaluate(run, client, server=server).judgments_by()
        is_usable = not judgments.failed or bool(run.trajectory.consensus)
        error = "" if is_usable else f"Most judgments failed. {judgments.failed[-1].failure}"
        with self.holding() as (experiment, held):
            assert held.run_id, "A run is stored before it is judged."
            archive.add_judgments(held.run_id, judgments)
            held.replies.all().delete()
            batches.finish(experiment, held, error)


class ModelTrial(RuleBasedTrial):
    queue = Queue.LLM


def _simulation(plan: Plan, position: int, clients: dict[str, Client], run: Run | None) -> Simulation:
    cell = plan.cells[position]
    config = SimulationConfig(
        scenario=plan.scenarios[cell.scenario],
        human_client=clients.get("parties"),
        mediator_client=clients.get("mediator"),
        mediator_kind="none" if plan.forked else mediator_named(cell.mediator),
        difficulty=cell.difficulty,
        max_turns=plan.max_turns,
        num_thoughts=plan.num_thoughts,
        seed=cell.seed,
    )
    if run and run.status == "failed":
        rewind(run)
    elif plan.forked and not run:
        run = branch(plan.forked, plan.fork_turn, keeps_intervention=cell.mediator == WITH, seed=cell.seed)
    simulation = Simulation(config, run)
    if not plan.forked:
        simulation.run.configuration.mediator = cell.mediator
    return simulation
