"""Exporting a study in the background."""

from typing import Any

from django.db import transaction

from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE, Stream
from parley.jobs.actions import enqueue
from parley.people.scopes import erase_scope
from studies.actions.locks import lock_study
from studies.models import Export, Study


@transaction.atomic
def start_export(study: Study, *, include_test: bool, include_ids: bool) -> None:
    """It replaces the last one. Takes the study's lock."""
    discard_export(lock_study(study))
    ownership = study.ownership.below("export")
    stream = Stream.objects.create(**vars(ownership))
    Export.objects.create(
        **vars(ownership), study=study, stream=stream, include_test=include_test, include_ids=include_ids
    )
    enqueue("studies.jobs.WriteExport", f"export:{stream.pk}", ownership, {"study": study.pk})


def discard_export(study: Study) -> None:
    erase_scope(study.ownership.below("export").scope)


def update_export(export: Export, **changes: Any) -> None:
    """Call it under its job's claim."""
    Export.objects.filter(pk=export.pk).update(**changes)
    emit(export.stream_id, [NewEvent(EVERYONE, "progress", {})])
