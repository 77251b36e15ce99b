"""Withdrawing, and erasing a participant or a whole study."""

from typing import Any

from django.db import transaction

from parley.backups import journal
from parley.live.scrubbing import scrub_after_commit
from parley.people.scopes import erase_scope
from studies.actions.exits import leave
from studies.actions.exporting import discard_export
from studies.actions.locks import lock_participant, lock_study
from studies.exit_statuses import ExitStatus
from studies.models import Participant, Study
from studies.signals import participant_erasing

WITHDRAWN = "withdrawn"


def withdraw(participant: Participant) -> None:
    """Call it outside a transaction: erasing waits for jobs that may be waiting for the session's lock.

    If the process dies between the two steps, the job that `leave` queued does the second.
    """
    leave(participant, ExitStatus.WITHDRAWN)
    erase(participant)


@transaction.atomic
def erase(participant: Participant) -> None:
    """Delete all that a withdrawn participant left, in every app. Takes their lock."""
    participant = lock_participant(participant)
    if participant.exit_status != ExitStatus.WITHDRAWN or participant.guest_id is None:
        return
    journal.note(WITHDRAWN, [participant.token])
    participant_erasing.send(Participant, participant=participant)
    participant.visits.all().delete()
    participant.acts.all().delete()
    if participant.outside_id:
        # Their link may be unused, if they came another way under the same id.
        participant.study.links.filter(label__iexact=participant.outside_id).update(participant=participant)
    participant.links.update(label="")
    erase_scope(participant.scope)
    discard_export(participant.study)
    for field in Participant._meta.concrete_fields:
        if field.name not in Participant.KEPT:
            setattr(participant, field.name, field.get_default())
    participant.save()
    scrub_after_commit()


def withdraw_again(**_: Any) -> str:
    """After a restore."""
    tokens, present = journal.noted(WITHDRAWN), Participant.objects.exclude(exit_status=ExitStatus.WITHDRAWN)
    back = [pk for pk, token in present.values_list("pk", "token") if str(token) in tokens]
    for pk in back:
        withdraw(Participant.objects.get(pk=pk))
    return f"Erased again, having withdrawn since the backup: {len(back)}." if back else ""


@transaction.atomic
def delete_study(study: Study) -> None:
    """Takes the study's lock."""
    study = lock_study(study)
    erase_scope(study.ownership.scope)
    study.delete()
    scrub_after_commit()
