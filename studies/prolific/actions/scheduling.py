"""When Prolific is read next."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone

from parley.jobs.actions import enqueue
from studies.prolific.models import Recruitment

SOON = timedelta(seconds=5)
WHILE_BUSY = timedelta(minutes=1)
WHILE_QUIET = timedelta(minutes=30)


def queue_poll(recruitment: Recruitment, within: timedelta) -> None:
    """Polls fall on multiples of their interval, so that those asked for from many sides merge."""
    step = int(within.total_seconds())
    due = (int(timezone.now().timestamp()) // step + 1) * step
    enqueue(
        "studies.prolific.jobs.Poll",
        f"prolific-poll:{recruitment.pk}:{due}",
        recruitment.study.ownership,
        {"recruitment": recruitment.pk},
        run_after=datetime.fromtimestamp(due, UTC),
    )
