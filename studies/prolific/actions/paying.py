"""Paying a batch at most once.

Prolific pays again at each repeat, and cannot be asked about a batch. So "sending" is committed before the
one request that a confirmation allows, and whatever interrupts it leaves the outcome unknown.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from parley.commands import Refused
from parley.jobs.actions import enqueue
from studies.actions.log import log_act
from studies.pay.money import with_currency
from studies.prolific.actions.access import client_for, lock_recruitment
from studies.prolific.actions.batching import dissolve, lock_batch, stale
from studies.prolific.actions.following import Submissions, refresh
from studies.prolific.actions.scheduling import SOON, queue_poll
from studies.prolific.client import ProlificError
from studies.prolific.models import Account, Batch, Recruitment

State = Batch.State

# How long a payment gets to show on Prolific before a researcher may declare it lost.
RELEASE_AFTER = timedelta(hours=24)


def terms_of(batches: Sequence[Batch]) -> str:
    """A confirmation carries this, so that an old page or a second click confirms nothing."""
    return " ".join(f"{b.pk}.{b.confirmations}:{b.total_cents}{b.currency}" for b in batches)


@transaction.atomic
def confirm(recruitment: Recruitment, user: User, terms: str) -> str:
    """Queue the payment of the quoted batches, and return their total. Takes the recruitment's lock."""
    recruitment = lock_recruitment(recruitment)
    client_for(user, recruitment)
    batches = list(recruitment.batches.filter(state=State.QUOTED))
    if not batches or terms != terms_of(batches):
        raise Refused("stale", "Those bonuses were already confirmed or have changed. Nothing more was sent.")
    for batch in batches:
        batch.state, batch.note, batch.confirmations = State.CONFIRMED, "", batch.confirmations + 1
        batch.save()
        _queue(batch)
    total = with_currency(sum(batch.total_cents or 0 for batch in batches), recruitment.currency)
    log_act(recruitment.study, user, "confirmed_bonuses", total=total)
    return total


def send(batch: Batch, confirmation: int) -> None:
    """Safe to run any number of times, at once too. Call it outside a transaction."""
    if batch.confirmations != confirmation:
        return
    if batch.state != State.CONFIRMED:
        interrupt(batch, confirmation, "The worker stopped while it was sending.")
        return
    if _must_wait(batch):
        return
    try:
        found = refresh(batch.recruitment, batch.bonuses)
    except ProlificError as error:
        _move(batch, confirmation, [State.CONFIRMED], State.QUOTED, f"Nothing was sent. {error}")
        return
    if not _begin_sending(batch, confirmation, found):
        return
    state, note = State.ACCEPTED, ""
    try:
        batch.recruitment.client().pay_once(batch.remote_id)
    except ProlificError as error:
        state = State.QUOTED if error.had_no_effect else State.UNKNOWN
        note = f"It was not paid. {error}" if error.had_no_effect else str(error)
    _move(batch, confirmation, [State.SENDING, State.UNKNOWN], state, note)


@transaction.atomic
def interrupt(batch: Batch, confirmation: int, cause: str) -> None:
    _move(batch, confirmation, [State.SENDING], State.UNKNOWN, cause)
    _move(batch, confirmation, [State.CONFIRMED], State.QUOTED, f"Nothing was sent. {cause}")


def may_release(batch: Batch) -> bool:
    is_open = batch.state in (State.ACCEPTED, State.UNKNOWN)
    return is_open and batch.sent_at is not None and timezone.now() >= batch.sent_at + RELEASE_AFTER


def release(batch: Batch, user: User) -> None:
    """On the researcher's word that it never arrived, let its unpaid bonuses go into a new batch."""
    client_for(user, batch.recruitment)
    found = refresh(batch.recruitment, batch.bonuses)
    with transaction.atomic():
        batch = lock_batch(batch)
        if batch.state not in (State.ACCEPTED, State.UNKNOWN):
            raise stale(batch)
        if not may_release(batch):
            raise Refused(
                "early", "The payment may still appear. It can be released a day after it was sent."
            )
        if changed := _changed_on_prolific(batch, found):
            raise Refused("stale", f"Prolific's record of {changed} has changed, so it may have been paid.")
        dissolve(batch, f"Released by {user}, who found that it had not been paid.")
        log_act(batch.recruitment.study, user, "released_bonuses", batch=batch.pk)


@transaction.atomic
def _begin_sending(batch: Batch, confirmation: int, found: Submissions) -> bool:
    batch = lock_batch(batch)
    if (batch.state, batch.confirmations) != (State.CONFIRMED, confirmation):
        return False
    Account.objects.select_for_update(no_key=True).get(pk=batch.recruitment.account_id or 0)
    if _must_wait(batch):
        return False
    if changed := _changed_on_prolific(batch, found):
        dissolve(batch, f"Not sent: Prolific's record of the bonuses of {changed} changed in the meantime.")
        return False
    batch.state, batch.sent_at = State.SENDING, timezone.now()
    batch.save()
    return True


def _queue(batch: Batch, run_after: datetime | None = None) -> None:
    key = f"prolific-pay:{batch.pk}:{batch.confirmations}" + (
        f":{run_after.timestamp()}" if run_after else ""
    )
    arguments = {"batch": batch.pk, "confirmation": batch.confirmations}
    enqueue("studies.prolific.jobs.Pay", key, batch.recruitment.study.ownership, arguments, run_after)


def _must_wait(batch: Batch) -> bool:
    """Prolific asks for one batch after another. If another is ahead, queue this one again."""
    others = Batch.objects.filter(recruitment__account=batch.recruitment.account_id).exclude(pk=batch.pk)
    is_behind = others.filter(Q(state=State.SENDING) | Q(state=State.CONFIRMED, pk__lt=batch.pk)).exists()
    if is_behind:
        _queue(batch, timezone.now() + SOON)
    return is_behind


def _changed_on_prolific(batch: Batch, found: Submissions) -> str:
    for bonus in batch.bonuses.filter(paid_at=None).select_related("item", "participant__prolific_entry"):
        submission = found.get(bonus.participant.prolific_entry.key)
        if submission is None or sorted(submission.bonus_payments or ()) != sorted(
            bonus.item.earlier_payments
        ):
            return bonus.participant.code
    return ""


@transaction.atomic
def _move(batch: Batch, confirmation: int, before: Sequence[str], after: str, note: str) -> None:
    batches = lock_recruitment(batch.recruitment).batches
    current = batches.filter(pk=batch.pk, confirmations=confirmation, state__in=before)
    if current.update(state=after, note=note):
        queue_poll(batch.recruitment, SOON)
