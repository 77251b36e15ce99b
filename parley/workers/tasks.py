"""The Celery tasks: one for each queue, so that the pool can tell them apart, and the sweeper."""

import logging

from django.db import close_old_connections

from parley.celery import app
from parley.health.heartbeats import note_sweep
from parley.jobs.actions import sweep
from parley.jobs.models import Queue
from parley.jobs.running import run_job

logger = logging.getLogger(__name__)


def run_task(key: str) -> None:
    try:
        run_job(key)
    finally:
        close_old_connections()


@app.task(name="parley.sweep")
def sweep_task() -> None:
    try:
        sweep()
        note_sweep()
    except Exception as error:
        # It runs in beat's own loop, which any error would end.
        logger.warning("The sweep failed: %s", error)
    finally:
        close_old_connections()


for queue in Queue.values:
    app.task(name=f"parley.run.{queue}")(run_task)
