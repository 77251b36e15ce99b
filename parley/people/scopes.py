"""Who may see an owned row, and erasing everything in a scope."""

from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.module_loading import import_string

from parley.people.models import Owned

AnyOwned = TypeVar("AnyOwned", bound=Owned)


def within(scope: str, field: str = "scope") -> Q:
    """Rows in this scope or below it. "study:7" does not cover "study:70"."""
    return Q((field, scope)) | Q((f"{field}__startswith", f"{scope}/"))


def enclosing(scope: str) -> list[str]:
    """The scope and each one above it, from the whole site ("") down."""
    parts = scope.split("/") if scope else []
    return ["/".join(parts[:length]) for length in range(len(parts) + 1)]


def visible_to(user: Any, rows: QuerySet[AnyOwned]) -> QuerySet[AnyOwned]:
    """A researcher's own rows, and those in the scopes that `PARLEY_SHARED_SCOPES` shares with them."""
    if not (user.is_active and user.is_staff):
        return rows.none()
    if user.is_superuser:
        return rows
    condition = Q(owner_id=user.pk)
    for path in settings.PARLEY_SHARED_SCOPES:
        for scope in import_string(path)(user):
            condition |= within(scope)
    return rows.filter(condition)


@transaction.atomic
def erase_scope(scope: str) -> None:
    """Delete every app's rows in a scope. Jobs go first, so that work in flight can write no more."""
    if not scope:
        raise ValueError("The empty scope is the whole site, and cannot be erased.")
    jobs = apps.get_model("jobs", "Job")
    owned = [model for model in reversed(list(apps.get_models())) if issubclass(model, Owned)]
    # Jobs go again at the end: a move that committed meanwhile may have queued one.
    for model in [jobs, *owned, jobs]:
        model._default_manager.filter(within(scope)).delete()
