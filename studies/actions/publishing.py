"""Freezing a study's draft, and opening or closing its door. Each function takes the study's lock."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from parley.commands import Refused
from parley.documents import DocumentError
from studies.actions.locks import lock_study
from studies.actions.log import log_act
from studies.drafts.checks import problems_of
from studies.drafts.freezing import freeze
from studies.models import Study, Version


class Unfit(Refused):
    """The draft cannot be run."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("unfit", "\n".join(["The study is not ready:", *(f"- {p}" for p in problems)]))
        self.problems = problems


@transaction.atomic
def checked_version(study: Study) -> Version:
    """The draft as a version, which is new only if no version is the same. Raises `Unfit`."""
    study = lock_study(study)
    try:
        design = freeze(study)
    except DocumentError as error:
        raise Unfit([str(error)]) from None
    if problems := problems_of(study, design):
        raise Unfit(problems)
    if study.current_version and study.current_version.design == design:
        return study.current_version
    return study.versions.get_or_create(hash=design.digest, defaults={"document": design.as_text()})[0]


@transaction.atomic
def publish(study: Study, researcher: User | None) -> Version:
    """Give the draft to those who enrol from now on. The first version opens the study."""
    study = lock_study(study)
    version = checked_version(study)
    if version.pk == study.current_version_id:
        return version
    if version.number is None:
        version.number = (study.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        version.published_at = timezone.now()
        version.save()
    study.current_version = version
    if study.status == Study.Status.DRAFT:
        study.status = Study.Status.OPEN
    study.save(update_fields=["current_version", "status"])
    log_act(study, researcher, "published", version=version.number)
    return version


@transaction.atomic
def set_status(study: Study, status: Study.Status, researcher: User | None) -> None:
    """Open, pause or close it to newcomers. Those who are under way can always finish."""
    study = lock_study(study)
    if study.current_version_id is None or status == Study.Status.DRAFT:
        raise Refused("invalid", "Only a published study can be opened, paused or closed.")
    if status != study.status:
        study.status = status
        study.save(update_fields=["status"])
        log_act(study, researcher, "opened" if status == Study.Status.OPEN else str(status))
