"""Figures for Prometheus. They are read from the database, so any web process answers for the whole site."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from parley.health.disk import free_megabytes
from parley.health.heartbeats import living
from parley.jobs.models import Job, Queue
from parley.llm.models import LLMCall


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Site()), content_type=CONTENT_TYPE_LATEST)


class Site(Collector):
    """Totals are gauges too, since erasing and pruning lower them."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, alive = timezone.now(), list(living())
        due = Job.objects.filter(check_at__isnull=False, status=Job.Status.WAITING, run_after__lte=now)
        oldest = dict(due.values_list("queue").annotate(Min("run_after")))
        failed = dict(Job.objects.filter(status=Job.Status.FAILED).values_list("queue").annotate(Count("pk")))
        for name, text, measure in (
            (
                "queue_age_seconds",
                "The oldest due job's wait",
                lambda q: (now - oldest.get(q, now)).total_seconds(),
            ),
            ("failed_jobs", "Jobs given up in the last 30 days", lambda q: failed.get(q, 0)),
            ("workers", "Living workers", lambda q: sum(q in worker.queues for worker in alive)),
        ):
            gauge = GaugeMetricFamily(f"parley_{name}", text, labels=["queue"])
            for queue in Queue.values:
                gauge.add_metric([queue], measure(queue))
            yield gauge
        calls = GaugeMetricFamily("parley_model_calls", "Stored calls", labels=["model", "status"])
        spend = GaugeMetricFamily("parley_model_dollars", "What they cost", labels=["model", "status"])
        for *labels, count, cost in (
            LLMCall.objects.order_by().values_list("model_name", "status").annotate(Count("pk"), Sum("cost"))
        ):
            calls.add_metric(labels, count)
            spend.add_metric(labels, float(cost or 0))
        yield from (calls, spend)
        yield GaugeMetricFamily("parley_disk_free_bytes", "In the data folder", free_megabytes() * 1e6)
