"""The Celery app. It carries job ids and nothing else; `parley.jobs` holds the work."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")

SWEEP_SECONDS = 0.5

app = Celery("parley", include=["parley.workers.tasks"], fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost/",
    broker_transport="parley.jobs.broker:WakingTransport" if settings.EMBEDDED else None,
    broker_transport_options={
        "global_keyprefix": "parley:",
        "socket_timeout": 5,
        "socket_connect_timeout": 2,
        # The job's row outlives a lost message, so Redis need not keep a copy until it is acknowledged.
        "ack_emulation": False,
    },
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # A request must not wait for a broker that is down: the sweeper publishes the job later.
    task_publish_retry=False,
    task_ignore_result=True,
    task_default_queue="moves",
    # Unlimited, so that a backlog of bulk work cannot keep a move out of the worker.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_scheduler="parley.jobs.beat:InProcessScheduler",
    beat_schedule={"sweep": {"task": "parley.sweep", "schedule": SWEEP_SECONDS}},
)
# Without this, tasks in other threads run against a blank app and never finish.
app.set_default()
