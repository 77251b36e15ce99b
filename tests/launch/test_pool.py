from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.db import connection

from parley.jobs.actions import enqueue
from parley.jobs.leases import renewed
from parley.jobs.models import Job
from parley.jobs.running import claim_job
from parley.people.models import Guest, Ownership
from tests.servers import wait_for

pytestmark = [
    pytest.mark.services,
    pytest.mark.skipif(connection.vendor != "postgresql", reason="Only PostgreSQL has a pool."),
]


def test_a_pool_full_of_dead_connections_costs_no_failure_and_no_sleep(transactional_db, monkeypatch):
    connection.close()
    ours = [connection.pool.getconn() for _ in range(8)]
    for victim in ours[1:]:
        ours[0].execute("SELECT pg_terminate_backend(%s, 30000)", [victim.info.backend_pid])
    ours[0].close()
    for each in ours:
        connection.pool.putconn(each)
    monkeypatch.setattr("psycopg_pool.pool.sleep", lambda seconds: pytest.fail("The pool slept."))
    for _ in ours:
        assert Guest.objects.count() == 0
        connection.close()


def test_a_lease_is_renewed_while_others_have_every_connection(transactional_db):
    enqueue("parley.jobs.pruning.Prune", "slow", Ownership(), {})
    claim = claim_job("slow")
    first_end = Job.objects.get(key="slow").check_at
    with ExitStack() as taken:
        for _ in range(connection.pool.max_size - 1):
            taken.enter_context(connection.pool.connection())
        with renewed(claim, timedelta(minutes=1)):
            wait_for(lambda: Job.objects.get(key="slow").check_at > first_end, 20)
