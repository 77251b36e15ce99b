"""Tests and checks that the admin asks a worker for."""

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction

from parley.batches import actions as batches
from parley.batches.jobs import TaskWork
from parley.jobs.actions import enqueue
from parley.jobs.models import Queue
from parley.jobs.work import Work
from parley.llm import checks, probing
from parley.llm.core import load_litellm
from parley.llm.models import CheckTask, LanguageModel, ModelCheck
from parley.people.models import Ownership

TESTING = "Testing…"


def warm_litellm(queues: Sequence[str], **_: Any) -> None:
    if set(queues) != {"moves"} and LanguageModel.objects.exists():
        load_litellm()


@transaction.atomic
def request_test(model: LanguageModel, owner_id: int | None) -> None:
    """Have a worker try the model. `last_test` then says whether it answers and calls tools."""
    LanguageModel.objects.filter(pk=model.pk).update(last_test=TESTING)
    key = f"model-test:{model.pk}:{time.time_ns()}"
    enqueue("parley.llm.jobs.ModelTest", key, Ownership(owner_id, probing.TEST_SCOPE), {"model": model.pk})


@transaction.atomic
def start_check(check_id: int) -> None:
    """Takes the check's lock. Cases that the model has done before are not run again."""
    if check := batches.locked(ModelCheck, check_id, ModelCheck.Status.DRAFT):
        planned = checks.planned_in(check)
        left = checks.still_to_do(check.model, planned)
        batches.start(check, [CheckTask(model_check=check, position=planned.index(case)) for case in left])


class ModelTest(Work):
    queue = Queue.LLM
    time_limit = timedelta(minutes=30)

    def run(self) -> None:
        model = LanguageModel.objects.filter(pk=self.arguments["model"]).first()
        if model is None:
            return
        verdict = probing.probe(model.freeze(), self.claim.job.owner_id, self.claim)
        with self.claim.finishing():
            # An edit in the meantime has made this a test of another model.
            if LanguageModel.objects.filter(pk=model.pk, last_test=TESTING).exists():
                probing.record(model.pk, verdict.text)

    def give_up(self, error: str) -> None:
        probing.record(self.arguments["model"], f"The test did not finish. {error}")


class CheckCase(TaskWork):
    model = ModelCheck
    queue = Queue.LLM
    time_limit = timedelta(hours=2)

    def perform(self, batch: ModelCheck, task: CheckTask) -> None:
        error = ""
        try:
            checks.run_case(batch.model, checks.planned_in(batch)[task.position], batch.owner_id, self.claim)
        except checks.CheckStopped as stopped:
            error = str(stopped)
        with self.holding() as (batch, task):
            if error:
                batches.stop(ModelCheck, batch.pk, error)
            else:
                batches.finish(batch, task)
