"""The statements on the paths that every participant takes. A higher count needs a reason."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from negotiation.views.playground import playground_seat
from parley.jobs.actions import sweep
from parley.jobs.running import run_job
from tests.desks import BEST, MIDDLE, sit_down

pytestmark = pytest.mark.django_db

WRITING_A_MOVE = [
    "SELECT session",
    "INSERT move",
    "UPDATE session",
    "SELECT seat",
]
EMITTING = ["SELECT stream", "INSERT event", "UPDATE stream"]
OFFER = [
    "SELECT seat",
    *WRITING_A_MOVE,
    "UPDATE seat",
    *EMITTING,
    "SELECT job",
    "INSERT job",
    "SELECT assistant",
    "UPDATE advice",
]
ANSWER = [
    "SELECT job",
    "UPDATE job",
    "SELECT session",
    "SELECT seat",
    "UPDATE job",
    *WRITING_A_MOVE,
    *EMITTING,
    "SELECT assistant",
]


def statements(action):
    """Each as its verb and its model."""
    sent = []

    def note(execute, sql, *rest):
        sent.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        action()
    found = ((sql, re.search(r'(?:^UPDATE|FROM|INTO) "\w+_(\w+)"', sql)) for sql in sent)
    names = [f"{sql.split()[0]} {table[1]}" for sql, table in found if table]
    assert len(names) == sum("SAVEPOINT" not in sql for sql in sent)
    return names


def new_desk():
    desk = sit_down(seat=playground_seat("simple", is_staff=False), n_steps=500)
    # A process looks a session's language up once, at the first request.
    desk.client.get(desk.session.get_absolute_url())
    return desk


def exchange(desk, seen):
    offer = statements(lambda: desk.post("move", seen=seen, kind="offer", offer=BEST, message=""))
    return offer, statements(lambda: run_job(f"partner:{desk.session_id}:{seen + 1}"))


def test_an_exchange_takes_the_same_statements_up_to_move_100():
    desk = new_desk()
    for seen in range(0, 100, 2):
        assert exchange(desk, seen) == (OFFER, ANSWER)
    assert desk.session.move_count == 100


def test_saving_a_draft():
    desk = new_desk()
    assert statements(lambda: desk.post("draft", seen=0, values=MIDDLE, message="Hello")) == [
        "SELECT seat",
        "SELECT session",
        "SELECT seat",
        "UPDATE seat",
        "INSERT activity",
        *EMITTING,
        "SELECT assistant",
    ]


def test_reading_the_desk_takes_no_more_statements_after_many_moves():
    desk = new_desk()
    desk.exchange()
    early = statements(desk.page)
    for _ in range(10):
        desk.exchange()
    assert statements(desk.page) == early
    assert len(early) == 11


def test_a_sweep_that_finds_nothing():
    new_desk()
    assert statements(sweep) == ["SELECT job"]


def test_no_statement_of_an_exchange_reads_a_whole_table():
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL reads a small table whole even where it has an index")
    desk = new_desk()
    with CaptureQueriesContext(connection) as captured:
        desk.post("draft", seen=0, values=MIDDLE, message="")
        desk.post("move", seen=0, kind="offer", offer=BEST, message="")
        run_job(f"partner:{desk.session_id}:1")
        desk.page()
        sweep()
    searches = [query["sql"] for query in captured if query["sql"].startswith(("SELECT", "UPDATE"))]
    plans = [row[-1] for sql in searches for row in connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}")]
    assert len(plans) > 20
    assert [plan for plan in plans if plan.startswith("SCAN")] == []
