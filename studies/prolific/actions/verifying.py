"""Whether a link from Prolific is what it claims to be. Call these outside a transaction."""

from dataclasses import dataclass, field

import jwt
from django.db import transaction

from parley.commands import Refused
from studies.prolific.actions.access import lock_recruitment
from studies.prolific.client import Client, ProlificError
from studies.prolific.models import Entry, Recruitment
from studies.prolific.replies import GIVEN_UP, RemoteSubmission
from studies.prolific.signatures import signed_parameters

EXPIRED, NOT_CONFIRMED, OVER = "expired", "not_confirmed", "over"


@dataclass(frozen=True)
class Link:
    pid: str
    submission_id: str = ""
    token: str = field(default="", repr=False)
    # The other URL parameters that the study keeps.
    parameters: dict[str, str] = field(default_factory=dict)


def verify(recruitment: Recruitment, link: Link) -> Entry.Check:
    """Raises `Refused` for a link that is certainly wrong. An outage of ours or Prolific's bars nobody."""
    if recruitment.account is None:
        return Entry.Check.UNCHECKED
    try:
        if recruitment.is_signed:
            parameters = signed_parameters(recruitment, link.token, link.pid, link.submission_id)
            # The study's id tells a child study, whose submissions must be polled too.
            if parameters.get("STUDY_ID") not in (recruitment.remote_id, *recruitment.child_ids):
                return _by_reading(recruitment, link)
            return Entry.Check.SIGNED
        return _by_reading(recruitment, link)
    except jwt.ExpiredSignatureError:
        raise Refused(EXPIRED, "The link has expired.") from None
    except jwt.PyJWTError as error:
        raise Refused(NOT_CONFIRMED, f"The link's token is not valid. {error}") from None
    except ProlificError:
        return Entry.Check.PENDING


def verify_follow_up(recruitment: Recruitment, link: Link) -> None:
    """Raises `Refused` unless the submission is this person's. An outage bars nobody."""
    if recruitment.account is None:
        return
    try:
        is_theirs = (
            recruitment.client(is_hurried=True).submission(link.submission_id).participant.lower()
            == link.pid.lower()
        )
    except ProlificError as error:
        is_theirs = not error.is_not_ours
    if not is_theirs:
        raise Refused(NOT_CONFIRMED, "Prolific knows no such submission.")


def submission_behind(recruitment: Recruitment, client: Client, link: Link) -> RemoteSubmission | None:
    """None if it is not this person's submission to this study. Raises `ProlificError` if that stays open."""
    try:
        submission = client.submission(link.submission_id)
        is_theirs = submission.participant.lower() == link.pid.lower()
        return submission if is_theirs and _is_part_of(recruitment, client, submission.study_id) else None
    except ProlificError as error:
        if not error.is_not_ours:
            raise
    # A token that has lost its rights gets the same answer for every submission, and also for the study.
    client.study(recruitment.remote_id)
    return None


def _by_reading(recruitment: Recruitment, link: Link) -> Entry.Check:
    submission = submission_behind(recruitment, recruitment.client(is_hurried=True), link)
    if submission is None:
        raise Refused(NOT_CONFIRMED, "Prolific knows no such submission to this study.")
    if submission.status in GIVEN_UP:
        raise Refused(OVER, "The submission is over.")
    return Entry.Check.READ


def _is_part_of(recruitment: Recruitment, client: Client, study_id: str | None) -> bool:
    """A child of a quota study is one that our token can read and that leads to our link."""
    if study_id is None:
        raise ProlificError("Prolific did not say which study the submission belongs to.")
    if study_id in (recruitment.remote_id, *recruitment.child_ids):
        return True
    if client.study(study_id).external_study_url.partition("?")[0] != recruitment.url.partition("?")[0]:
        return False
    with transaction.atomic():
        recruitment.child_ids = sorted({*lock_recruitment(recruitment).child_ids, study_id})
        recruitment.save(update_fields=["child_ids"])
    return True
