"""Every write to an experiment. Locks are taken in the order job, experiment, trial, run."""

from collections.abc import Sequence
from decimal import Decimal

from django.db import transaction

from mediation import archive
from mediation.errors import InputError
from mediation.experiments.plan import plan_of, with_current_keys
from mediation.models import Experiment, StoredRun, Trial
from mediation.runs.record import Run
from mediation.simulation.forks import branch
from parley.batches import actions as batches
from parley.llm.budgets import set_budget

FORK_REPEATS = 10
Status = Experiment.Status


@transaction.atomic
def draft_fork(stored: StoredRun, turn: int, owner_id: int | None) -> Experiment:
    branch(stored.read(), turn, keeps_intervention=True, seed=0)
    drafts = Experiment.objects.filter(status=Status.DRAFT, kind=Experiment.Kind.FORK, owner_id=owner_id)
    if earlier := drafts.filter(subjects=stored, fork_turn=turn).first():
        return earlier
    draft = Experiment(
        name=f"Fork of run {stored.pk} at turn {turn}",
        kind=Experiment.Kind.FORK,
        fork_turn=turn,
        repeats=FORK_REPEATS,
        owner_id=owner_id,
    )
    if origin := stored.experiment:
        draft.party_model, draft.judge_model = origin.party_model, origin.judge_model
        draft.few_calls = origin.few_calls
    draft.save()
    draft.subjects.add(stored)
    return draft


@transaction.atomic
def draft_judging(run_ids: Sequence[int], owner_id: int | None) -> Experiment:
    complete = list(StoredRun.objects.filter(pk__in=run_ids, status="complete").values_list("pk", flat=True))
    if not complete:
        raise InputError("Only finished runs can be judged, and none of these is finished.")
    drafts = Experiment.objects.filter(status=Status.DRAFT, kind=Experiment.Kind.JUDGING, owner_id=owner_id)
    for earlier in drafts.filter(subjects=complete[0]):
        if set(earlier.subjects.values_list("pk", flat=True)) == set(complete):
            return earlier
    name = f"Judging of run {complete[0]}" if len(complete) == 1 else f"Judging of {len(complete)} runs"
    draft = Experiment.objects.create(name=name, kind=Experiment.Kind.JUDGING, owner_id=owner_id)
    draft.subjects.set(complete)
    return draft


@transaction.atomic
def draft_copy(experiment_id: int, owner_id: int | None) -> Experiment:
    original, copy = Experiment.objects.get(pk=experiment_id), Experiment.objects.get(pk=experiment_id)
    copy.pk, copy.owner_id, copy.name = None, owner_id, f"Copy of {original.name}"[:200]
    copy.status, copy.scope, copy.plan, copy.stop_reason, copy.stream = Status.DRAFT, "", "", "", None
    copy.save()
    copy.scenarios.set(original.scenarios.all())
    copy.subjects.set(original.subjects.values_list("pk", flat=True))
    return copy


@transaction.atomic
def start(experiment_id: int, seen_digest: str | None = None) -> None:
    """Freeze a draft and queue its first runs. `seen_digest` is that of the plan whose estimate was shown."""
    if (experiment := batches.locked(Experiment, experiment_id, Status.DRAFT)) is None:
        return
    plan = plan_of(experiment)
    if seen_digest not in (None, plan.digest):
        raise InputError("A scenario or a model has changed since the estimate. Check it, and start again.")
    experiment.plan = plan.model_dump_json()
    run_ids: Sequence[int | None] = plan.judged_ids or [None] * plan.size
    _set_budget(experiment)
    trials = [Trial(experiment=experiment, position=n, run_id=run_id) for n, run_id in enumerate(run_ids)]
    batches.start(experiment, trials)


@transaction.atomic
def resume(experiment_id: int, max_cost: Decimal, max_tokens: int | None) -> None:
    """Go on from where each run stands, the failed ones too, under these caps."""
    if experiment := batches.locked(Experiment, experiment_id, Status.STOPPED, Status.FINISHED):
        experiment.max_cost, experiment.max_tokens = max_cost, max_tokens
        experiment.plan = with_current_keys(plan_of(experiment), experiment).model_dump_json()
        experiment.save()
        _set_budget(experiment)
        batches.resume(Experiment, experiment_id)


def checkpoint(trial: Trial, run: Run) -> None:
    """Store a run that is being played. Needs the locks of the experiment and the trial."""
    if trial.run_id:
        StoredRun.objects.select_for_update().get(pk=trial.run_id).write(run)
    else:
        [trial.run] = archive.store_runs([run], trial.ownership, trial.experiment_id)
        trial.save(update_fields=["run"])
    trial.replies.all().delete()
    batches.announce(trial.experiment)


def _set_budget(experiment: Experiment) -> None:
    if plan_of(experiment).models:
        set_budget(experiment.ownership, max_cost=experiment.max_cost, max_tokens=experiment.max_tokens)
