import pytest
from django.db import connection

from parley.people.models import Guest


@pytest.mark.services
@pytest.mark.skipif(connection.vendor != "postgresql", reason="Only PostgreSQL has a pool.")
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
