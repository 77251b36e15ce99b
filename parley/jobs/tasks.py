"""The Celery tasks: one for each queue, so that the pool can tell them apart, and the sweeper."""

from django.db import connection

from parley.celery import app
from parley.health.heartbeats import note_sweep
from parley.jobs.actions import sweep
from parley.jobs.models import Queue
from parley.jobs.running import run_job


def run_task(key: str) -> None:
    try:
        run_job(key)
    finally:
        connection.close()


@app.task(name="parley.sweep")
def sweep_task() -> None:
    try:
        sweep()
        note_sweep()
    finally:
        connection.close()


for queue in Queue.values:
    app.task(name=f"parley.run.{queue}")(run_task)
