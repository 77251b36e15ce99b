"""Letting somebody in from Prolific, and forgetting who they were."""

from typing import Any

from django.db import transaction

from parley.commands import Refused
from parley.people.limits import limit_rate
from parley.people.models import Guest
from studies.actions.enrolment import Arrival, enrol, identity_of
from studies.actions.locks import lock_study
from studies.actions.progress import flag_participant
from studies.models import Participant, PersonalLink
from studies.prolific.actions.access import lock_recruitment
from studies.prolific.actions.resuming import move_to_browser
from studies.prolific.actions.scheduling import WHILE_BUSY, queue_poll
from studies.prolific.actions.verifying import Link, verify
from studies.prolific.models import SOURCE, Bonus, Entry, Recruitment, key_of
from studies.ways_out import PAGES, Refusal

UNVERIFIED_FLAG = "prolific_unverified"


def admit(recruitment: Recruitment, link: Link, guest: Guest, invitation: PersonalLink | None) -> Participant:
    """The person's participant, new or resumed, or `Refused`. Call it outside a transaction."""
    known = _known(recruitment, link)
    if known and known.guest_id == guest.pk:
        return known
    limit_rate(f"prolific-entry:{guest.pk}", per_minute=20)
    verification = verify(recruitment, link)
    with transaction.atomic():
        lock_study(recruitment.study)
        # Caught, so that the count of those turned away is committed.
        try:
            return _admit(recruitment, link, guest, verification, invitation)
        except Refused as error:
            refusal = error
    raise refusal


def forget_ids(participant: Participant, **_: Any) -> None:
    """Keep the submission's keyed hash and the amounts, so that they are paid once. Needs their lock."""
    if entry := Entry.objects.filter(participant=participant).first():
        recruitment = lock_recruitment(entry.recruitment)
        Entry.objects.filter(pk=entry.pk).update(submission_id="")
        theirs = recruitment.submissions.filter(prolific_pid__iexact=participant.outside_id)
        theirs.update(prolific_pid="", code="", seconds=None)
    Bonus.objects.filter(participant=participant).update(working={})


def _known(recruitment: Recruitment, link: Link) -> Participant | None:
    return recruitment.study.participants.filter(identity=identity_of(recruitment.study, link.pid)).first()


def _admit(
    recruitment: Recruitment,
    link: Link,
    guest: Guest,
    verification: Entry.Check,
    invitation: PersonalLink | None,
) -> Participant:
    study, key = recruitment.study, key_of(link.submission_id) if link.submission_id else ""
    taken_part = Refused(Refusal.TAKEN_PART, str(PAGES[Refusal.TAKEN_PART][1]))
    holder = recruitment.entries.exclude(key="").filter(key=key).first()
    if known := _known(recruitment, link):
        if holder and holder.participant_id == known.pk:
            return move_to_browser(known, guest)
        if known.guest_id == guest.pk:
            return known
        raise taken_part
    links = PersonalLink.objects.filter(pk=invitation.pk if invitation else 0, participant=None)
    if holder or (invitation and not links.exists()):
        raise taken_part

    entry = Entry(
        recruitment=recruitment, key=key, submission_id=link.submission_id, verification=verification
    )
    is_awaited = verification == Entry.Check.PENDING and study.needs_personal_link
    is_invited = entry.is_verified or is_awaited or invitation is not None
    participant = enrol(study, Arrival(guest, SOURCE, link.pid, is_invited))
    if participant.identity != identity_of(study, link.pid):
        raise taken_part
    entry.participant = participant
    entry.save()
    links.update(participant=participant)
    if verification == Entry.Check.PENDING:
        flag_participant(participant, UNVERIFIED_FLAG, "Prolific could not be asked when they entered.")
    if recruitment.account:
        queue_poll(recruitment, WHILE_BUSY)
    return participant
