"""A model's limits on calls, counted from the call log so that they hold across workers."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from parley.llm.models import LanguageModel, LLMCall
from parley.llm.spec import ModelSpec

# A call that is still open this long after its time-out lost its worker.
ABANDONED_AFTER = timedelta(seconds=15)


def rows_of(model: ModelSpec) -> QuerySet[LanguageModel]:
    """Found by where the calls go, since a model can be renamed after a study has frozen it."""
    return LanguageModel.objects.filter(provider=model.provider, model=model.model, api_base=model.api_base)


def has_room(model: ModelSpec) -> bool:
    """Takes the locks of the model's limits. Log the call in the same transaction."""
    limited = rows_of(model).filter(Q(max_in_flight__isnull=False) | Q(max_per_minute__isnull=False))
    for row in limited.order_by("pk").select_for_update():
        now = timezone.now()
        calls = LLMCall.objects.filter(litellm_model=model.endpoint.model, api_base=model.api_base)
        oldest = now - timedelta(seconds=max(row.timeout, model.timeout)) - ABANDONED_AFTER
        in_flight = calls.filter(status=LLMCall.Status.RESERVED, created_at__gt=oldest)
        recent = calls.filter(created_at__gt=now - timedelta(minutes=1))
        if row.max_in_flight and in_flight.count() >= row.max_in_flight:
            return False
        if (
            row.max_per_minute
            and recent.exclude(status=LLMCall.Status.OVER_BUDGET).count() >= row.max_per_minute
        ):
            return False
    return True
