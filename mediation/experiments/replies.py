"""A trial's calls: each is paid for once, however often its worker dies."""

import hashlib
import json
import threading
import time
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from mediation.models import SavedReply, Trial
from parley.batches.jobs import Cancelled
from parley.jobs.work import Claim
from parley.llm.actions import LoggedCompletion
from parley.llm.core import Failure, LLMError, Reply, Request
from parley.llm.models import LLMCall
from parley.llm.spec import ModelSpec
from parley.people.scopes import within

WAIT_FOR_CALLS_SECONDS = 0.25


class SavedCompletion:
    """A `Completion`. A trial asks the same questions each time it is played from a checkpoint."""

    def __init__(self, trial: Trial, role: str, model: ModelSpec, claim: Claim) -> None:
        self.trial = trial
        self.role = role
        self.claim = claim
        self.logged = LoggedCompletion(model, trial.ownership, f"mediation: {role}", claim)
        self.saved = {reply.request_digest: reply for reply in trial.replies.all()}
        self.near_the_cap = threading.Lock()
        self.has_failed = False

    def __call__(self, request: Request) -> Reply:
        digest = hashlib.sha256(json.dumps([self.role, vars(request)]).encode()).hexdigest()
        try:
            reply = self.saved.get(digest) or self._ask(request, digest)
        finally:
            # Calls come from short-lived threads, and each would leave a connection open.
            if not connection.in_atomic_block:
                connection.close()
        return Reply(reply.text)

    def _ask(self, request: Request, digest: str) -> SavedReply:
        """A failure is not saved, so that a trial that is taken up again asks again."""
        try:
            reply = SavedReply(
                trial=self.trial, request_digest=digest, text=self._within_budget(request).content
            )
        except LLMError:
            self.has_failed = True
            raise
        with self.claim.writing():
            if Trial.objects.select_for_update().filter(pk=self.trial.pk).exists():
                reply.save()
        return reply

    def _within_budget(self, request: Request) -> Reply:
        """Calls in flight hold more of the budget than they will use, so near the cap they go one by one."""
        try:
            return self._call(request)
        except LLMError as error:
            if error.failure != Failure.BUDGET:
                raise
        with self.near_the_cap:
            while self._has_calls_in_flight():
                time.sleep(WAIT_FOR_CALLS_SECONDS)
            return self._call(request)

    def _call(self, request: Request) -> Reply:
        if not Trial.objects.filter(pk=self.trial.pk, job_key=self.claim.job.key).exists():
            raise Cancelled
        return self.logged(request)

    def _has_calls_in_flight(self) -> bool:
        recent = timezone.now() - timedelta(seconds=self.logged.model.timeout)
        calls = LLMCall.objects.filter(within(self.trial.experiment.scope), created_at__gt=recent)
        found = calls.filter(status=LLMCall.Status.RESERVED).exists()
        if not connection.in_atomic_block:
            connection.close()
        return found
