"""Claiming a job and running it."""

import logging
import math
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError
from django.utils import timezone
from django.utils.module_loading import import_string

from parley.jobs.leases import LEASE, renewed
from parley.jobs.models import Job
from parley.jobs.work import Claim, Superseded, Work
from parley.languages import language_of, speaking
from parley.people.scopes import within
from parley.statements import first, update
from parley.text import storable

logger = logging.getLogger(__name__)

FIRST_RETRY = timedelta(seconds=1)
# A dead worker or database is not the job's fault, unless it is the job that kills the worker each time.
SPARE_ATTEMPTS = 5


def claim_job(key: str) -> Claim | None:
    """Take a due job. Of any number of workers that try, one gets it."""
    now = timezone.now()
    job = first(Job, key=key)
    if job is None or job.status != Job.Status.WAITING or job.run_after > now:
        return None
    unclaimed = {"pk": job.pk, "status": Job.Status.WAITING, "attempt": job.attempt}
    job.attempt += 1
    if not update(Job, unclaimed, status=Job.Status.RUNNING, attempt=job.attempt, check_at=now + LEASE):
        return None
    return Claim(job)


def run_job(key: str) -> None:
    claim = claim_job(key)
    if claim is None:
        return
    work: Work = import_string(claim.job.work)(claim)
    with suppress(Superseded), renewed(claim, work.time_limit):
        spare = 0 if claim.job.error else SPARE_ATTEMPTS
        if work.max_attempts and claim.job.attempt > work.max_attempts + spare:
            _give_up(work, claim.job.error or "The worker or the database failed at each attempt.")
            return
        try:
            with speaking(language_of(claim.job.scope)):
                work.run()
        except OperationalError:
            logger.exception("Job %s lost the database, and runs again when its lease ends", key)
        except Exception as error:
            logger.exception("Job %s failed at attempt %d", key, claim.job.attempt)
            _retry_or_give_up(work, storable(f"{type(error).__name__}: {error}"))
        else:
            if not claim.is_finished:
                claim.update(status=Job.Status.DONE, check_at=None)


def run_due_jobs(scope: str = "", most: float = math.inf) -> int:
    """Run due jobs in this thread until none is left, with or without a server. Returns how many."""
    jobs = Job.objects.filter(within(scope)) if scope else Job.objects.all()
    waiting = jobs.filter(status=Job.Status.WAITING, check_at__isnull=False).order_by("run_after")
    count = 0
    while count < most and (
        key := waiting.filter(run_after__lte=timezone.now()).values_list("key", flat=True).first()
    ):
        run_job(key)
        count += 1
    return count


def release_abandoned(scope: str) -> None:
    """What the sweeper does for jobs whose worker died, where no server runs."""
    abandoned = Job.objects.filter(within(scope), status=Job.Status.RUNNING, check_at__lt=timezone.now())
    if abandoned.exists():
        abandoned.update(status=Job.Status.WAITING)


def _retry_or_give_up(work: Work, error: str) -> None:
    job = work.claim.job
    if work.max_attempts and job.attempt >= work.max_attempts:
        _give_up(work, error)
    else:
        # A periodic job's attempts count its good runs too.
        later = timezone.now() + FIRST_RETRY * 2 ** (min(job.attempt - 1, 6) if job.error else 0)
        work.claim.update(status=Job.Status.WAITING, run_after=later, check_at=later, error=error)


def _give_up(work: Work, error: str) -> None:
    with speaking(language_of(work.claim.job.scope)), work.claim.writing():
        work.give_up(error)
        work.claim.update(status=Job.Status.FAILED, check_at=None, error=error)
