"""Letting somebody in from Prolific, and forgetting who they were."""

from contextlib import suppress
from typing import Any

from django.db import transaction

from parley.commands import Refused
from parley.people.limits import limit_rate
from parley.people.models import Guest
from studies.actions.enrolment import Arrival, enrol, identity_of, is_full, move_to_browser
from studies.actions.locks import lock_study
from studies.actions.progress import flag_participant
from studies.exit_statuses import PAGES, Refusal
from studies.models import Participant, PersonalLink
from studies.pay.models import Bonus
from studies.prolific.actions.access import lock_recruitment
from studies.prolific.actions.following import read_submissions
from studies.prolific.actions.scheduling import WHILE_BUSY, queue_poll
from studies.prolific.actions.verifying import Link, verify, verify_follow_up
from studies.prolific.client import ProlificError
from studies.prolific.models import SOURCE, Entry, Recruitment, key_of
from studies.steps.wave import waves_reached

UNVERIFIED_FLAG = "prolific_unverified"
NO_EARLIER_PART = "no_earlier_part"


def admit(recruitment: Recruitment, link: Link, guest: Guest, invitation: PersonalLink | None) -> Participant:
    """The person's participant, new or resumed, or `Refused`. Call it outside a transaction."""
    known = _known(recruitment, link)
    if known and known.guest_id == guest.pk:
        return known
    limit_rate(f"prolific-entry:{guest.pk}", per_minute=20)
    verification = verify(recruitment, link)
    if known is None and recruitment.account and is_full(recruitment.study):
        # They may replace somebody whose return we have not heard of yet.
        with suppress(ProlificError):
            read_submissions(recruitment, recruitment.client(is_hurried=True))
    with transaction.atomic():
        lock_study(recruitment.study)
        # Caught, so that the count of those turned away is committed.
        try:
            return _admit(recruitment, link, guest, verification, invitation)
        except Refused as error:
            refusal = error
    raise refusal


def readmit(recruitment: Recruitment, link: Link, guest: Guest) -> Participant:
    """For a follow-up study, whose link is a secret. Call it outside a transaction."""
    limit_rate(f"prolific-entry:{guest.pk}", per_minute=20)
    known = _known(recruitment, link)
    if known is None or known.source != SOURCE or not waves_reached(known):
        raise Refused(NO_EARLIER_PART, "They have not finished the first wave.")
    if known.guest_id != guest.pk:
        verify_follow_up(recruitment, link)
    with transaction.atomic():
        return move_to_browser(known, guest)


def forget_ids(participant: Participant, **_: Any) -> None:
    """Keep the submission's keyed hash, so that they are paid once. Needs their lock."""
    if entry := Entry.objects.filter(participant=participant).first():
        recruitment = lock_recruitment(entry.recruitment)
        Entry.objects.filter(pk=entry.pk).update(submission_id="")
        theirs = recruitment.submissions.filter(prolific_pid__iexact=participant.outside_id)
        theirs.update(prolific_pid="", code="", seconds=None)


def name_currency(participant: Participant, **_: Any) -> None:
    """Pay for waiting that names none is in the account's currency. It runs after the bonus is recorded."""
    if paid_in := Recruitment.objects.filter(study=participant.study_id).exclude(currency="").first():
        Bonus.objects.filter(participant=participant, currency="").update(currency=paid_in.currency)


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
    participant = enrol(study, Arrival(guest, SOURCE, link.pid, is_invited, parameters=link.parameters))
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
