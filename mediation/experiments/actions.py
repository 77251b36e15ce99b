"""Every write to an experiment. Locks are taken in the order job, experiment, trial, run."""

import uuid
from collections.abc import Sequence
from decimal import Decimal

from django.db import transaction

from mediation import archive
from mediation.errors import InputError
from mediation.experiments.plan import Plan, plan_of
from mediation.models import Experiment, StoredRun, Trial
from mediation.runs.record import Run
from mediation.simulation.forks import branch
from parley.jobs.actions import enqueue
from parley.llm.budgets import set_budget

# With a wrong model name or a provider that is down, every run would fail in turn.
FAILURES_BEFORE_STOPPING = 5
FORK_REPEATS = 10


@transaction.atomic
def draft_fork(stored: StoredRun, turn: int, owner_id: int | None) -> Experiment:
    branch(stored.read(), turn, keeps_intervention=True, seed=0)
    draft = Experiment(
        name=f"Fork of run {stored.pk} at turn {turn}",
        kind=Experiment.Kind.FORK,
        fork_turn=turn,
        repeats=FORK_REPEATS,
        owner_id=owner_id,
    )
    if origin := stored.experiment:
        draft.party_model, draft.judge_model = origin.party_model, origin.judge_model
    draft.save()
    draft.subjects.add(stored)
    return draft


@transaction.atomic
def draft_judging(run_ids: Sequence[int], owner_id: int | None) -> Experiment:
    complete = list(StoredRun.objects.filter(pk__in=run_ids, status="complete").values_list("pk", flat=True))
    if not complete:
        raise InputError("Only finished runs can be judged, and none of these is finished.")
    name = f"Judging of run {complete[0]}" if len(complete) == 1 else f"Judging of {len(complete)} runs"
    draft = Experiment.objects.create(name=name, kind=Experiment.Kind.JUDGING, owner_id=owner_id)
    draft.subjects.set(complete)
    return draft


@transaction.atomic
def draft_copy(experiment_id: int, owner_id: int | None) -> Experiment:
    original, copy = Experiment.objects.get(pk=experiment_id), Experiment.objects.get(pk=experiment_id)
    copy.pk, copy.owner_id, copy.name = None, owner_id, f"Copy of {original.name}"[:200]
    copy.status, copy.scope, copy.plan, copy.stop_reason = Experiment.Status.DRAFT, "", "", ""
    copy.save()
    copy.scenarios.set(original.scenarios.all())
    copy.subjects.set(original.subjects.values_list("pk", flat=True))
    return copy


@transaction.atomic
def start(experiment_id: int, seen_digest: str | None = None) -> None:
    """Freeze a draft and queue its first runs. `seen_digest` is that of the plan whose estimate was shown."""
    experiment = _locked(experiment_id)
    if experiment.status != Experiment.Status.DRAFT:
        return
    plan = plan_of(experiment)
    if seen_digest not in (None, plan.digest):
        raise InputError("A scenario or a model has changed since the estimate. Check it, and start again.")
    experiment.plan = plan.model_dump_json()
    run_ids: Sequence[int | None] = plan.judged_ids or [None] * plan.size
    Trial.objects.bulk_create(
        Trial(experiment=experiment, position=position, run_id=run_id)
        for position, run_id in enumerate(run_ids)
    )
    _set_going(experiment, plan)


@transaction.atomic
def resume(experiment_id: int, max_cost: Decimal, max_tokens: int | None) -> None:
    """Go on from where each run stands, the failed ones too, under these caps."""
    experiment = _locked(experiment_id)
    if experiment.status in (Experiment.Status.STOPPED, Experiment.Status.FINISHED):
        experiment.max_cost, experiment.max_tokens = max_cost, max_tokens
        experiment.trials.exclude(status=Trial.Status.DONE).update(status=Trial.Status.WAITING, error="")
        _set_going(experiment, plan_of(experiment))


@transaction.atomic
def stop(experiment_id: int, reason: str) -> None:
    """No new call starts. The replies to those in flight are kept for a resume."""
    running = Experiment.objects.filter(pk=experiment_id, status=Experiment.Status.RUNNING)
    if running.update(status=Experiment.Status.STOPPED, stop_reason=reason):
        trials = Trial.objects.filter(experiment_id=experiment_id, status=Trial.Status.RUNNING)
        trials.update(status=Trial.Status.WAITING, job_key="")


def held_trial(job_key: str, trial_id: int) -> Trial | None:
    """Lock the experiment and the trial, if the job still has it. Call it in the job's transaction."""
    mine = Trial.objects.filter(pk=trial_id, job_key=job_key)
    experiment = Experiment.objects.select_for_update().filter(pk__in=mine.values("experiment_id")).first()
    trial = mine.select_for_update().first()
    if experiment is None or trial is None:
        return None
    trial.experiment = experiment
    return trial


def checkpoint(trial: Trial, run: Run) -> None:
    """Store a run that is being played. Needs `held_trial`."""
    if trial.run_id:
        StoredRun.objects.select_for_update().get(pk=trial.run_id).write(run)
    else:
        [trial.run] = archive.store_runs([run], trial.ownership, trial.experiment_id)
        trial.save(update_fields=["run"])
    trial.replies.all().delete()


def queue_slice(trial: Trial, plan: Plan) -> None:
    """Hand the trial to a new job, behind whatever else is waiting. Needs the experiment's lock."""
    trial.status, trial.job_key = Trial.Status.RUNNING, f"mediation-trial:{trial.pk}:{uuid.uuid4().hex}"
    trial.save(update_fields=["status", "job_key"])
    work = "ModelTrial" if plan.models else "RuleBasedTrial"
    enqueue(
        f"mediation.experiments.jobs.{work}",
        trial.job_key,
        trial.ownership,
        {"trial": trial.pk, "experiment": trial.experiment_id},
    )


def finish(trial: Trial, error: str = "") -> None:
    """End a trial, and start the next. Needs `held_trial`."""
    trial.status, trial.error, trial.job_key = Trial.Status.FAILED if error else Trial.Status.DONE, error, ""
    trial.save()
    trial.replies.all().delete()
    experiment = trial.experiment
    failed, done = (experiment.trials.filter(status=status).count() for status in ("failed", "done"))
    if error and failed >= max(FAILURES_BEFORE_STOPPING, done):
        stop(experiment.pk, f"{failed} runs have failed. The last: {error}")
    else:
        _fill_lanes(experiment, plan_of(experiment))


@transaction.atomic
def carry_on(experiment_id: int) -> None:
    """Fill the place of a trial whose run was deleted under it."""
    running = Experiment.objects.filter(pk=experiment_id, status=Experiment.Status.RUNNING)
    if experiment := running.select_for_update().first():
        _fill_lanes(experiment, plan_of(experiment))


def _locked(experiment_id: int) -> Experiment:
    return Experiment.objects.select_for_update().get(pk=experiment_id)


def _set_going(experiment: Experiment, plan: Plan) -> None:
    experiment.status, experiment.stop_reason = Experiment.Status.RUNNING, ""
    experiment.save()
    if plan.models:
        set_budget(experiment.ownership, max_cost=experiment.max_cost, max_tokens=experiment.max_tokens)
    _fill_lanes(experiment, plan)


def _fill_lanes(experiment: Experiment, plan: Plan) -> None:
    running = experiment.trials.filter(status=Trial.Status.RUNNING).count()
    starting = list(
        experiment.trials.filter(status=Trial.Status.WAITING)[: experiment.runs_at_once - running]
    )
    for trial in starting:
        queue_slice(trial, plan)
    if not running and not starting:
        experiment.status = Experiment.Status.FINISHED
        experiment.save(update_fields=["status"])
