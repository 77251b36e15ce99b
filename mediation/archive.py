"""Writing scenarios and runs to the database."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from mediation.evaluation.judgments import Judgments
from mediation.models import StoredRun, StoredScenario
from mediation.runs.record import Run
from mediation.scenarios import bundled_scenarios
from parley.llm.models import LLMCall
from parley.people.models import Ownership


def load_bundled_scenarios() -> None:
    """Nobody can edit these rows, so they follow the files."""
    for slug, scenario in bundled_scenarios().items():
        StoredScenario.objects.update_or_create(
            slug=slug, is_bundled=True, defaults=StoredScenario.fields_from(scenario)
        )


@transaction.atomic
def store_runs(
    runs: Sequence[Run], ownership: Ownership, experiment_id: int | None = None
) -> list[StoredRun]:
    rows = [StoredRun(**vars(ownership), experiment_id=experiment_id) for _ in runs]
    for row, run in zip(rows, runs, strict=True):
        row.write(run)
    return rows


@transaction.atomic
def add_judgments(run_id: int, judgments: Judgments) -> None:
    """Under the run's lock, so that two judges who finish together are both kept."""
    if stored := StoredRun.objects.select_for_update().filter(pk=run_id).first():
        run = stored.read()
        run.keep(judgments)
        stored.write(run)


def forget_calls_about(instance: StoredRun, **_: Any) -> None:
    """An experiment that judged people's words has logged them in its scope, which erasure would miss."""
    if instance.source != "simulation":
        scopes = [trial.ownership.scope for trial in instance.trials.select_related("experiment")]
        LLMCall.objects.filter(scope__in=scopes).delete()
