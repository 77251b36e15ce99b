"""Who may see a study, and what comes with it."""

from typing import Any

from django.db.models import Q, QuerySet

from studies.drafts.freezing import materials_of
from studies.models import Study


def studies_of(user: Any) -> QuerySet[Study]:
    if not (user.is_active and user.is_staff):
        return Study.objects.none()
    if user.is_superuser:
        return Study.objects.all()
    return Study.objects.filter(Q(owner=user) | Q(pk__in=user.shared_studies.values("pk")))


def shared_scopes(user: Any) -> list[str]:
    """For PARLEY_SHARED_SCOPES: each study shared with the user, and the materials of its owner's in it."""
    scopes = []
    for study in user.shared_studies.all():
        scopes += [study.ownership.scope, *(_scope_of(row) for row in _owners_materials(study))]
    return scopes


def share_materials(study: Study) -> None:
    """Give each scenario, partner and profile in the draft a scope, by which it can be shared."""
    for row in _owners_materials(study):
        type(row).objects.filter(pk=row.pk, scope="").update(scope=_scope_of(row))


def _owners_materials(study: Study) -> list[Any]:
    """Nobody can share what is not theirs, and the site's default profiles stay with their owners."""
    own = (row for row in materials_of(study) if row.owner_id and row.owner_id == study.owner_id)
    return [row for row in own if not getattr(row, "is_default", False)]


def _scope_of(row: Any) -> str:
    return f"{row._meta.model_name}:{row.pk}"
