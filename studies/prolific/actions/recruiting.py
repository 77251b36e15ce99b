"""Running the study on Prolific. Call these outside a transaction."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from parley.commands import Refused
from studies.actions.locks import lock_study
from studies.actions.log import log_act
from studies.lobby.options import LOBBY, LobbyOptions
from studies.models import Study
from studies.models.record import HOLDS_A_PLACE
from studies.pay.models import Bonus
from studies.pay.money import with_currency
from studies.pay.step import currencies_of
from studies.prolific.actions.access import accounts_of, client_for, lock_recruitment
from studies.prolific.actions.following import AFTER_FINISHING, note_study, read_study, refresh
from studies.prolific.actions.scheduling import SOON, WHILE_QUIET, queue_poll
from studies.prolific.client import ProlificError
from studies.prolific.codes import LINK_QUERY, codes_of
from studies.prolific.models import DRAFT, Account, Batch, Recruitment
from studies.prolific.replies import RemoteStudy, Status

MAX_PLACES = 100_000
# The action, and the statuses from which it can be taken.
TRANSITIONS = {"PAUSE": ("ACTIVE",), "START": ("PAUSED",), "STOP": ("ACTIVE", "PAUSED")}


@dataclass(frozen=True)
class Listing:
    """What people on Prolific see, and how many of them are wanted."""

    name: str
    description: str
    places: int
    minutes: int
    reward: int
    at_once: int | None = None


@dataclass(frozen=True)
class Quote:
    """The cost of publishing, or of raising the places to `places`."""

    places: int
    new_places: int
    reward: int
    cents: int
    includes_fees: bool
    currency: str

    @property
    def terms(self) -> str:
        """A confirmation carries this, and holds only while it is still true."""
        return f"{self.new_places} of {self.places} places for {with_currency(self.cents, self.currency)}"


def create_draft(recruitment: Recruitment, user: User, account: Account, listing: Listing, url: str) -> None:
    """`url` is the study's public link. A draft costs nothing."""
    if not accounts_of(user).filter(pk=account.pk).exists():
        raise Refused("forbidden", f'You may not use the Prolific account "{account}".')
    if not account.rehearsal_port and urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
        raise Refused(
            "invalid", f"Participants could not reach {url}. Set PARLEY_BASE_URL to the site's address."
        )
    _check_has_no_draft(recruitment)
    _check_bonus_currency(recruitment.study, account.currency)
    _check_groups_can_form(recruitment.study, min(listing.places, listing.at_once or listing.places))
    fields: dict[str, Any] = {
        "name": listing.name,
        "internal_name": f"Parley: {recruitment.study.slug}",
        "description": listing.description,
        "external_study_url": f"{url}?{LINK_QUERY}",
        "prolific_id_option": "url_parameters",
        "total_available_places": listing.places,
        "estimated_completion_time": listing.minutes,
        "reward": listing.reward,
        "completion_codes": [code.for_prolific() for code in codes_of(recruitment).values()],
        "project": account.project_id,
    }
    if listing.at_once:
        fields["submissions_config"] = {"max_concurrent_submissions": listing.at_once}
    if account.signs_links:
        fields["is_external_study_url_secure"] = True
    remote = account.client().create_study(fields)
    try:
        with transaction.atomic():
            recruitment = lock_recruitment(recruitment)
            _check_has_no_draft(recruitment)
            recruitment.account, recruitment.remote_id = account, remote.id
            recruitment.url, recruitment.currency = fields["external_study_url"], account.currency
            # A workspace without signing may ignore the request. Reading submissions is safe either way.
            recruitment.is_signed = bool(remote.is_external_study_url_secure)
            recruitment.save()
            note_study(recruitment, remote)
            log_act(recruitment.study, user, "drafted_on_prolific", account=account.name)
            queue_poll(recruitment, WHILE_QUIET)
    except Refused:
        with suppress(ProlificError):
            account.client().delete_draft(remote.id)
        raise


def discard_draft(recruitment: Recruitment, user: User) -> None:
    client = client_for(user, recruitment)
    try:
        if read_study(recruitment).status != DRAFT:
            raise Refused("stale", "The study is already published on Prolific. Stop it instead.")
        client.delete_draft(recruitment.remote_id)
    except ProlificError as error:
        if error.status != 404 or recruitment.status != DRAFT or recruitment.entries.exists():
            raise
        client.check_token()
    with transaction.atomic():
        blank = Recruitment(pk=recruitment.pk, study=recruitment.study, code_seed=recruitment.code_seed)
        if lock_recruitment(recruitment).remote_id == recruitment.remote_id:
            blank.save()
            log_act(recruitment.study, user, "discarded_the_prolific_draft")


def quote(recruitment: Recruitment, user: User, places: int | None = None) -> Quote:
    """By Prolific's present figures, since a draft can be edited there. Without `places`, for publishing."""
    client_for(user, recruitment)
    remote = read_study(recruitment)
    _check_can_recruit(recruitment, remote)
    present = remote.total_available_places
    if places is None and remote.status != DRAFT:
        raise Refused("stale", "The study is already published on Prolific.")
    if places is not None and not present < places <= MAX_PLACES:
        raise Refused("stale", f"The study has {present:,} places. They can only rise, up to {MAX_PLACES:,}.")
    new_places = present if places is None else places - present
    cost = remote.total_cost or remote.reward * present
    cents = -(-cost * new_places // max(present, 1))
    includes_fees = cost > remote.reward * present
    return Quote(places or present, new_places, remote.reward, cents, includes_fees, recruitment.currency)


def spend(recruitment: Recruitment, user: User, terms: str, places: int | None = None) -> Quote:
    """Publish, or raise the places, on the terms that the researcher saw. A repeat spends no more."""
    present = quote(recruitment, user, places)
    if present.terms != terms:
        raise Refused("stale", f"Nothing was spent: the terms are now {present.terms}. Confirm them anew.")
    _make_room(recruitment, user, present)
    try:
        if places is None:
            recruitment.client().transition(recruitment.remote_id, "PUBLISH")
        else:
            recruitment.client().set_places(recruitment.remote_id, places)
    except ProlificError as error:
        if error.had_no_effect:
            raise
        raise Refused("unknown", f"{error} It may have gone through: refresh to see.") from None
    finally:
        queue_poll(recruitment, SOON)
    with suppress(ProlificError):
        read_study(recruitment)
    return present


def transition(recruitment: Recruitment, user: User, action: str) -> None:
    """Parley's own door stays open, since those who hold a place on Prolific may not have entered yet."""
    client = client_for(user, recruitment)
    remote = read_study(recruitment)
    if remote.status not in TRANSITIONS.get(action, ()):
        raise Refused("stale", f"That cannot be done while the study is {remote.status.lower()} on Prolific.")
    if action == "START":
        _check_can_recruit(recruitment, remote)
    queue_poll(recruitment, SOON)
    client.transition(recruitment.remote_id, action)
    log_act(recruitment.study, user, "asked_prolific_to", action=action.lower())
    with suppress(ProlificError):
        read_study(recruitment)


def approve(recruitment: Recruitment, user: User, chosen: Collection[int]) -> int:
    """Approve those of these submissions that await review, and say how many. A repeat does no harm."""
    client = client_for(user, recruitment)
    found = refresh(recruitment)
    waiting = recruitment.submissions.filter(pk__in=chosen, status=Status.AWAITING_REVIEW)
    keys = [key for key in waiting.values_list("key", flat=True) if key in found]
    if not keys:
        raise Refused("invalid", "None of the ticked submissions awaits review.")
    queue_poll(recruitment, SOON)
    client.approve([found[key].id for key in keys])
    with transaction.atomic():
        lock_recruitment(recruitment).submissions.filter(key__in=keys).update(approval_sent_at=timezone.now())
        log_act(recruitment.study, user, "approved_on_prolific", submissions=len(keys))
        queue_poll(recruitment, SOON)
    return len(keys)


def connect_webhooks(account: Account, target_url: str) -> None:
    client = account.client()
    account.webhook_secret = client.webhook_secret(account.workspace_id)
    client.subscribe(account.workspace_id, target_url)
    account.has_lost_webhooks = False
    account.save(update_fields=["webhook_secret", "has_lost_webhooks"])


def unfinished_business(study: Study) -> list[str]:
    """Why the study cannot be deleted yet."""
    reasons = []
    if Recruitment.objects.filter(study=study, status__in=["ACTIVE", "PAUSED"]).exists():
        reasons.append("It is still recruiting on Prolific. Stop it on its Prolific page.")
    unsettled = [Batch.State.CONFIRMED, *Batch.IN_FLIGHT]
    if Batch.objects.filter(recruitment__study=study, state__in=unsettled).exists():
        reasons.append("Bonuses are on their way. Settle them on its Bonuses page.")
    unpaid = Bonus.objects.filter(participant__prolific_entry__recruitment__study=study, paid_at=None)
    if owed := unpaid.filter(cents__gt=0).exclude(item__batch__state__in=unsettled).count():
        reasons.append(f"Bonuses still owed: {owed:,}. Pay them, or mark them as paid, on its Bonuses page.")
    return reasons


def _check_has_no_draft(recruitment: Recruitment) -> None:
    if recruitment.remote_id:
        raise Refused("stale", "This study is already on Prolific. To recruit afresh, copy the study.")


def _check_bonus_currency(study: Study, currency: str) -> None:
    if study.current_version is None:
        raise Refused("invalid", "Publish the study in Parley first.")
    if other := currencies_of(study.current_version.design) - {currency}:
        raise Refused(
            "invalid",
            f"The study promises its bonus in {other.pop()}, but the account pays in {currency}. "
            "Change the bonus step, and publish again.",
        )


def _check_groups_can_form(study: Study, at_once: int) -> None:
    """Otherwise everyone would wait in vain, and be paid for it."""
    assert study.current_version is not None
    for step in study.current_version.design.steps:
        if step.kind == LOBBY:
            lobby = LobbyOptions(**step.options)
            if lobby.when_unmatched == "release" and at_once < lobby.size:
                raise Refused(
                    "invalid",
                    f"A group needs {lobby.size} people, but only {at_once} could take part at once. "
                    "Raise the places, or the people at once.",
                )


def _check_can_recruit(recruitment: Recruitment, remote: RemoteStudy) -> None:
    study = Study.objects.get(pk=recruitment.study_id)
    if study.status != Study.Status.OPEN:
        raise Refused("invalid", f"The study is {study.status} in Parley. Open it on its dashboard first.")
    check_currency(recruitment, remote)
    _check_bonus_currency(study, recruitment.currency)
    if remote.status != DRAFT:
        return
    if remote.external_study_url and not remote.external_study_url.startswith(recruitment.url):
        raise Refused("invalid", "The draft's link was changed on Prolific. Discard it, and make a new one.")
    theirs = {code.get("code") for code in remote.completion_codes or ()}
    if theirs and any(code.text not in theirs for code in codes_of(recruitment).values()):
        raise Refused(
            "invalid", "The draft's codes were changed on Prolific. Discard it, and make a new one."
        )


def check_currency(recruitment: Recruitment, remote: RemoteStudy) -> None:
    if remote.currency_code and remote.currency_code.upper() != recruitment.currency:
        raise Refused(
            "invalid",
            f"Prolific charges this study in {remote.currency_code}, but the account says "
            f"{recruitment.currency}. Discard the draft, and have the account corrected.",
        )


@transaction.atomic
def _make_room(recruitment: Recruitment, user: User, terms: Quote) -> None:
    """Raise the capacity, so that nobody whom Prolific sends finds the study full. Takes the study's lock."""
    study = lock_study(recruitment.study)
    log_act(study, user, "confirmed_spending_on_prolific", terms=terms.terms)
    recruited = recruitment.entries.exclude(verification__in=["unchecked", "failed"]).values("participant")
    others = study.participants.filter(HOLDS_A_PLACE, is_test=False).exclude(pk__in=recruited)
    overtime = study.participants.filter(HOLDS_A_PLACE, flags__has_key=AFTER_FINISHING)
    needed = terms.places + others.count() + overtime.count()
    if study.capacity < needed:
        study.capacity = needed
        study.save(update_fields=["capacity"])
        log_act(study, user, "changed_limits", capacity=needed)
