"""Noticing that the site was down or stalled, so that clocks can give the time back."""

from datetime import datetime, timedelta

from django.dispatch import Signal
from django.utils import timezone

from parley.health.heartbeats import WEB
from parley.health.models import Heartbeat, Uptime
from parley.jobs.work import Periodic

# A silence this long means that the site was down, and nobody's absence is their own fault.
OUTAGE = timedelta(seconds=15)
PULSE_EVERY = timedelta(seconds=3)
INTERRUPTED = "interrupted"

# Sent in a transaction. A receiver only queues jobs.
outage_ended = Signal()


class Pulse(Periodic):
    """It runs only if the database, sweeper, broker and a worker do, and looks for a web server itself."""

    def tick(self) -> datetime:
        now = timezone.now()
        if web := Heartbeat.objects.filter(name=WEB).first():
            last = Uptime.objects.order_by("pk").last()
            if last is None or web.seen_at - last.ended > OUTAGE:
                Uptime.objects.create(began=now, ended=now)
                outage_ended.send(Uptime)
            elif web.seen_at > last.ended:
                Uptime.objects.filter(pk=last.pk).update(ended=web.seen_at)
        return now + PULSE_EVERY


def is_down_or_just_back() -> bool:
    """Workers go on while no web server does, and pages then need time to reconnect."""
    spans, lately = list(Uptime.objects.order_by("-pk")[:2]), timezone.now() - OUTAGE
    return bool(spans) and (spans[0].ended < lately or (len(spans) == 2 and spans[0].began > lately))


def time_lost(since: datetime, until: datetime) -> timedelta:
    """How much a clock has lost that was set to run between these times. Each outage puts off its end.

    An outage that goes on counts too, since a page may ask before the pulse is back.
    """
    spans = list(Uptime.objects.filter(ended__gte=since - OUTAGE).order_by("pk"))
    returns = [*(span.began for span in spans[1:]), timezone.now()]
    lost = timedelta()
    for span, back in zip(spans, returns, strict=False):
        if back - span.ended > OUTAGE and span.ended < until + lost:
            lost += max(timedelta(), back - max(span.ended, since))
    return lost


def time_owed(since: datetime, deadline: datetime, given_back: float) -> timedelta:
    """What is still to be added to a deadline, which holds `given_back` seconds already."""
    given = timedelta(seconds=given_back)
    return max(timedelta(), time_lost(since, deadline - given) - given)
