"""Playing and judging one run of an experiment, a slice at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from mediation import archive
from mediation.catalogue import mediator_named
from mediation.comparison.measures import WITH
from mediation.experiments import actions
from mediation.experiments.plan import Plan, plan_of
from mediation.experiments.replies import SavedCompletion, Withdrawn
from mediation.llm import Client
from mediation.models import Trial
from mediation.runner import evaluate
from mediation.runs.record import Run
from mediation.simulation.config import SimulationConfig
from mediation.simulation.forks import branch
from mediation.simulation.loop import Simulation
from parley.jobs.models import Queue
from parley.jobs.work import Work
from parley.llm.core import LLMError

SLICE_SECONDS = 20


class RuleBasedTrial(Work):
    queue = Queue.BULK
    max_attempts = 5
    # Judging is one slice, and every call in it has a time-out of its own.
    time_limit = timedelta(hours=2)

    def run(self) -> None:
        trials = Trial.objects.select_related("experiment", "run")
        trial = trials.filter(pk=self.arguments["trial"], job_key=self.claim.job.key).first()
        try:
            if trial is None:
                raise Withdrawn
            self._advance(trial, plan_of(trial.experiment))
        except Withdrawn:
            with self.claim.finishing():
                actions.carry_on(self.arguments["experiment"])
        except LLMError as error:
            with self.claim.finishing():
                if self._held():
                    actions.stop(
                        self.arguments["experiment"], str(error).replace(self._scope, "the experiment")
                    )

    def give_up(self, error: str) -> None:
        if trial := self._held():
            actions.finish(trial, error)

    @property
    def _scope(self) -> str:
        return self.claim.job.scope.partition("/")[0]

    def _advance(self, trial: Trial, plan: Plan) -> None:
        clients = {
            role: Client(plan.name_for(role), SavedCompletion(trial, role, model, self.claim), plan.prompts)
            for role, model in plan.models.items()
        }
        run = trial.run.read() if trial.run else None
        if run is None or run.status != "complete":
            run = self._play(_simulation(plan, trial.position, clients, run), every_turn=bool(clients))
        if run.status == "complete":
            self._judge(run, clients.get("judge"))
            return
        with self._holding(finishing=True) as held:
            if run.status == "failed":
                actions.finish(held, f"No party could speak. {run.failures[-1].reason}")
            else:
                actions.queue_slice(held, plan)

    def _play(self, simulation: Simulation, *, every_turn: bool) -> Run:
        until = time.monotonic() + SLICE_SECONDS
        while True:
            simulation.step()
            is_last = simulation.is_over or time.monotonic() > until
            if is_last or every_turn:
                with self._holding(finishing=False) as held:
                    actions.checkpoint(held, simulation.run)
            if is_last:
                return simulation.run

    def _judge(self, run: Run, client: Client | None) -> None:
        judgments = evaluate(run, client).judgments_by()
        is_usable = not judgments.failed or bool(run.trajectory.consensus)
        with self._holding(finishing=True) as held:
            assert held.run_id, "A run is stored before it is judged."
            archive.add_judgments(held.run_id, judgments)
            actions.finish(
                held, "" if is_usable else f"Most judgments failed. {judgments.failed[-1].failure}"
            )

    def _held(self) -> Trial | None:
        return actions.held_trial(self.claim.job.key, self.arguments["trial"])

    @contextmanager
    def _holding(self, *, finishing: bool) -> Iterator[Trial]:
        with self.claim.finishing() if finishing else self.claim.writing():
            if (trial := self._held()) is None:
                raise Withdrawn
            yield trial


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
    if run:
        run.status = "unfinished"
    elif plan.forked:
        run = branch(plan.forked, plan.fork_turn, keeps_intervention=cell.mediator == WITH, seed=cell.seed)
    simulation = Simulation(config, run)
    if not plan.forked:
        simulation.run.configuration.mediator = cell.mediator
    return simulation
