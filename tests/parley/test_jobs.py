from datetime import timedelta
from functools import partial
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from parley.jobs import leases
from parley.jobs.actions import enqueue, sweep
from parley.jobs.models import Job
from parley.jobs.running import claim_job, run_due_jobs
from parley.jobs.work import Periodic, Superseded, Work
from parley.people.models import Guest, Ownership
from tests.races import at_once

pytestmark = pytest.mark.django_db


class AddGuest(Work):
    def run(self):
        with self.claim.finishing():
            Guest.objects.create()
            if self.claim.job.attempt <= self.arguments["failures"]:
                raise ValueError("Not yet")


def queue(key="one", failures=0, **options):
    enqueue(f"{__name__}.AddGuest", key, Ownership(), {"failures": failures}, **options)


def hurry():
    Job.objects.exclude(check_at=None).update(run_after=timezone.now(), check_at=timezone.now())


def test_a_key_runs_once():
    for _ in range(2):
        queue()
        run_due_jobs()
    assert Guest.objects.count() == 1


def test_a_job_is_undone_with_the_transaction_that_caused_it():
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        queue()
        raise ZeroDivisionError
    assert run_due_jobs() == 0


def test_a_timer_waits():
    queue(run_after=timezone.now() + timedelta(minutes=1))
    assert claim_job("one") is None
    hurry()
    assert run_due_jobs() == 1


@pytest.mark.parametrize(("failures", "status", "guests"), [(2, "done", 1), (3, "failed", 0)])
def test_a_failing_job_is_tried_three_times_and_leaves_nothing_half_done(failures, status, guests):
    queue(failures=failures)
    for _ in range(4):
        run_due_jobs()
        hurry()
    job = Job.objects.get()
    assert (job.status, job.attempt, Guest.objects.count()) == (status, 3, guests)


@pytest.mark.parametrize(
    ("deaths", "error", "status"), [(7, "", "done"), (8, "", "failed"), (3, "Slow", "failed")]
)
def test_a_job_outlives_more_workers_than_it_may_fail_itself(deaths, error, status):
    queue()
    for _ in range(deaths):
        claim_job("one").update(error=error)
        hurry()
        sweep()
    run_due_jobs()
    assert Job.objects.get().status == status


def test_a_lost_database_is_not_the_jobs_failure(monkeypatch):
    queue()
    monkeypatch.setattr(AddGuest, "run", Mock(side_effect=[OperationalError] * 4 + [None]))
    for _ in range(5):
        run_due_jobs()
        hurry()
        sweep()
    assert Job.objects.values_list("status", "attempt").get() == ("done", 5)


def test_a_worker_whose_lease_ran_out_cannot_write():
    queue()
    slow = claim_job("one")
    hurry()
    sweep()
    assert run_due_jobs() == 1
    with pytest.raises(Superseded):
        AddGuest(slow).run()
    assert Guest.objects.count() == 1


@pytest.mark.parametrize(("seconds_left", "status"), [(60, "running"), (0, "waiting")])
def test_a_sweeper_leaves_the_job_that_its_own_process_runs(seconds_left, status, monkeypatch):
    monkeypatch.setattr(leases, "_renew", lambda claims: None)
    queue()
    with leases.renewed(claim_job("one"), timedelta(seconds=seconds_left)):
        hurry()
        sweep()
        assert Job.objects.get().status == status


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_one_of_many_workers_gets_a_job():
    queue()
    assert [claim is not None for claim in at_once(*[partial(claim_job, "one")] * 8)].count(True) == 1


@pytest.mark.services
@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time.")
@pytest.mark.django_db(transaction=True)
def test_queueing_a_job_again_does_not_wait_for_its_worker():
    @transaction.atomic
    def queue_again():
        connection.cursor().execute("SET LOCAL lock_timeout = '2s'")
        queue()
        return "did not wait"

    queue()
    with claim_job("one").writing():
        assert at_once(queue_again) == ["did not wait"]


class Count(Periodic):
    def tick(self):
        Guest.objects.create()
        if self.claim.job.attempt == 9:
            raise ValueError("Once")
        return timezone.now() + timedelta(minutes=1) if Guest.objects.count() < 12 else None


def test_a_periodic_job_keeps_one_row_and_soon_goes_on_after_a_failure():
    enqueue(f"{__name__}.Count", "count", Ownership(), {})
    for _ in range(9):
        hurry()
        assert run_due_jobs() == 1
    assert Job.objects.get().run_after <= timezone.now() + timedelta(seconds=1)
    for _ in range(9):
        hurry(), run_due_jobs()
    assert (Guest.objects.count(), Job.objects.get().status, Job.objects.get().error) == (12, "done", "")


def test_only_jobs_that_are_long_over_are_pruned():
    for status, days in [("done", 0), ("done", 2), ("failed", 2), ("failed", 31), ("running", 40)]:
        Job.objects.create(key=f"{status} {days}", status=status, run_after=timezone.now() - timedelta(days))
    enqueue("parley.jobs.pruning.Prune", "prune", Ownership(), {})
    run_due_jobs()
    assert set(Job.objects.values_list("key", flat=True)) == {"done 0", "failed 2", "running 40", "prune"}
