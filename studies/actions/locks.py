"""Call these in a transaction. The order is the study, then the participant, then the session."""

from studies.models import Participant, Study


def lock_study(study: Study) -> Study:
    """A fresh copy. The lock leaves others free to insert rows that refer to the study."""
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def lock_participant(participant: Participant) -> Participant:
    """A fresh copy."""
    return Participant.objects.select_for_update(no_key=True).get(pk=participant.pk)
