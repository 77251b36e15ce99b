"""Single-use links, for a lab or for e-mail."""

from collections import Counter
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from parley.commands import Refused
from studies.actions.enrolment import identity_of
from studies.actions.locks import lock_study
from studies.actions.log import log_act
from studies.models import PersonalLink, Study

MAX_LINKS_AT_ONCE = 5000
MAX_LABEL_LENGTH = 200


@transaction.atomic
def make_links(study: Study, labels: Sequence[str], researcher: User | None) -> list[PersonalLink]:
    """One link for each label, which may be empty. Takes the study's lock."""
    study = lock_study(study)
    if not 1 <= len(labels) <= MAX_LINKS_AT_ONCE:
        raise Refused("invalid", f"Make from 1 to {MAX_LINKS_AT_ONCE:,} links at a time.")
    existing = study.links.values_list("label", flat=True)
    counts = Counter(label.casefold() for label in [*existing, *labels])
    enrolled = set(study.participants.values_list("identity", flat=True))
    for label in filter(None, labels):
        if len(label) > MAX_LABEL_LENGTH or not label.isprintable():
            raise Refused(
                "invalid", f'"{label[:40]}" is not one line of at most {MAX_LABEL_LENGTH} characters.'
            )
        if counts[label.casefold()] > 1 or identity_of(study, label) in enrolled:
            raise Refused("invalid", f'"{label}" would be invited twice. Remove it from the list.')
    log_act(study, researcher, "made_links", count=len(labels))
    return PersonalLink.objects.bulk_create(PersonalLink(study=study, label=label) for label in labels)
