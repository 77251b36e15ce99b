"""An experiment's design, frozen: every scenario, model and prompt that its runs will use."""

import hashlib
import itertools
from collections import Counter
from typing import Literal, NamedTuple

from pydantic import BaseModel

from mediation.catalogue import mediator_named
from mediation.comparison.measures import WITH, WITHOUT
from mediation.errors import InputError
from mediation.evaluation.judgments import server_of
from mediation.llm import RULE_BASED
from mediation.models import Experiment
from mediation.prompts import bundled_prompts
from mediation.runs.record import Run, judge_name
from mediation.scenarios import Scenario
from parley.llm.spec import ModelSpec

MAX_RUNS = 5000


class Cell(NamedTuple):
    """What one trial plays. In a fork, `mediator` names the branch."""

    seed: int
    scenario: str
    difficulty: str
    mediator: str


class Plan(BaseModel):
    """A role that is not in `models` is rule-based."""

    version: Literal[1] = 1
    models: dict[str, ModelSpec]
    prompts: dict[str, str]
    scenarios: dict[str, Scenario] = {}
    difficulties: list[str] = []
    mediators: list[str] = []
    seeds: list[int] = []
    max_turns: int | None = None
    num_thoughts: int = 2
    forked: Run | None = None
    fork_turn: int = 0
    judged_ids: list[int] = []
    # Where the judge cannot go by its model's name.
    judge_name: str = ""

    @property
    def cells(self) -> list[Cell]:
        """Seed by seed, so that an experiment that is stopped early still has whole pairs."""
        axes = itertools.product(self.seeds, self.scenarios, self.difficulties, self.mediators)
        return list(itertools.starmap(Cell, axes))

    @property
    def size(self) -> int:
        grid = len(self.seeds) * len(self.scenarios) * len(self.difficulties) * len(self.mediators)
        return grid or len(self.judged_ids)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @property
    def judge_server(self) -> str:
        return server_of(self.models["judge"].api_base) if "judge" in self.models else ""

    def name_for(self, role: str) -> str:
        if role == "judge" and self.judge_name:
            return self.judge_name
        return self.models[role].endpoint.model if role in self.models else RULE_BASED


def plan_of(experiment: Experiment) -> Plan:
    """The frozen plan, or for a draft, what starting now would freeze. Raises InputError if it cannot run."""
    if experiment.plan:
        return Plan.model_validate_json(experiment.plan)
    models = _current_models(experiment)
    plan = Plan(models=models, prompts=dict(bundled_prompts(few_calls=experiment.few_calls)))
    plan.seeds = list(range(experiment.first_seed, experiment.first_seed + experiment.repeats))
    {"comparison": _add_grid, "fork": _add_fork, "judging": _add_judged}[experiment.kind](plan, experiment)
    if not plan.size:
        raise InputError("There is nothing to run: its scenarios or its runs have been deleted.")
    if plan.size > MAX_RUNS:
        raise InputError(f"That is {plan.size:,} runs, and the limit is {MAX_RUNS:,}. Split the experiment.")
    return plan


def with_current_keys(plan: Plan, experiment: Experiment) -> Plan:
    """Where a key is kept is no part of the treatment, as long as the model and its server are the same."""
    for role, now in _current_models(experiment).items():
        frozen = plan.models[role]
        if (now.provider, now.model, now.api_base) == (frozen.provider, frozen.model, frozen.api_base):
            plan.models[role] = frozen.model_copy(update={"api_key_env": now.api_key_env})
    return plan


def _current_models(experiment: Experiment) -> dict[str, ModelSpec]:
    roles = {
        "parties": experiment.party_model,
        "mediator": experiment.mediator_model,
        "judge": experiment.judge_model,
    }
    return {role: model.freeze() for role, model in roles.items() if model}


def _add_grid(plan: Plan, experiment: Experiment) -> None:
    rows = list(experiment.scenarios.order_by("slug"))
    for slug, count in Counter(row.slug for row in rows).items():
        if count > 1:
            raise InputError(f'Two of the scenarios have the slug "{slug}". Give one another slug.')
    for name in experiment.mediators:
        mediator_named(name)
    plan.scenarios = {row.slug: row.scenario for row in rows}
    plan.difficulties, plan.mediators = experiment.difficulties, experiment.mediators
    plan.max_turns, plan.num_thoughts = experiment.max_turns, experiment.num_thoughts


def _add_fork(plan: Plan, experiment: Experiment) -> None:
    if (stored := experiment.subjects.first()) is None:
        return
    run = stored.read()
    config = run.configuration
    if not isinstance(run.scenario, Scenario):
        raise InputError("The run's file has no briefs, so nobody can play it on.")
    if config.human_model != plan.name_for("parties"):
        raise InputError(f"The run's parties were {config.human_model}. Choose the same for the fork.")
    run.judgments = [
        j for j in run.judgments if (j.judge, j.server) == (plan.name_for("judge"), plan.judge_server)
    ]
    plan.forked, plan.fork_turn = run, experiment.fork_turn or 0
    plan.scenarios = {run.scenario.slug: run.scenario}
    plan.difficulties, plan.mediators = [config.difficulty or "medium"], [WITHOUT, WITH]
    plan.max_turns, plan.num_thoughts = config.max_turns, config.num_thoughts or plan.num_thoughts


def _add_judged(plan: Plan, experiment: Experiment) -> None:
    if "judge" not in plan.models and experiment.subjects.filter(source="transcript").exists():
        raise InputError("The rule-based judge cannot read free text. Choose a model as the judge.")
    runs = (stored.read() for stored in experiment.subjects.iterator())
    plan.seeds, plan.judge_name = [], judge_name(runs, plan.name_for("judge"), plan.judge_server)
    plan.judged_ids = list(experiment.subjects.order_by("pk").values_list("pk", flat=True))
