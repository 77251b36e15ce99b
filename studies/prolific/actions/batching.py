"""Putting bonuses into batches, and taking them out. No money moves here."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from parley.commands import Refused
from studies.actions.log import log_act
from studies.pay.actions import record_payment
from studies.pay.models import Bonus
from studies.pay.money import with_currency
from studies.prolific.actions.access import check_may_act, client_for, lock_recruitment
from studies.prolific.actions.following import Submissions, read_study, refresh
from studies.prolific.actions.recruiting import check_currency
from studies.prolific.client import MAX_BONUSES, ProlificError
from studies.prolific.models import Batch, BatchItem, Entry, Recruitment
from studies.prolific.replies import RemoteBatch, RemoteSubmission


def bonuses_of(recruitment: Recruitment) -> QuerySet[Bonus]:
    rows = Bonus.objects.filter(participant__study=recruitment.study_id, participant__is_test=False)
    return rows.select_related("item__batch", "participant__prolific_entry")


def entry_of(bonus: Bonus) -> Entry | None:
    return getattr(bonus.participant, "prolific_entry", None)


def obstacle_to(bonus: Bonus, recruitment: Recruitment) -> str:
    """Why it cannot go to Prolific, if it cannot."""
    entry = entry_of(bonus)
    if entry is None:
        return "They did not come from Prolific."
    if recruitment.account_id is None:
        return "" if bonus.participant.outside_id else "They withdrew, so their Prolific id is erased."
    if not entry.is_verified:
        return "Their entry is not verified."
    if bonus.currency != recruitment.currency:
        return f"It is in {bonus.currency}, but the account pays in {recruitment.currency}."
    return ""


def prepare(recruitment: Recruitment, user: User, seen: Mapping[int, int]) -> list[Batch]:
    """Have Prolific price these bonuses. Call it outside a transaction.

    `seen` has, for each bonus, the cents that the researcher saw as already paid to its submission.
    """
    client_for(user, recruitment)
    check_currency(recruitment, read_study(recruitment))
    found = refresh(recruitment, Bonus.objects.filter(pk__in=seen))
    by_study = defaultdict(list)
    for bonus in _payable(recruitment, seen):
        submission = submission_of(bonus, found)
        if sum(submission.bonus_payments or ()) != seen[bonus.pk]:
            raise Refused("stale", f"{bonus.participant} has had another bonus on Prolific. Look again.")
        by_study[submission.study_id].append(bonus)
    quoted = [
        (part, _quote(recruitment, part, found))
        for bonuses in by_study.values()
        for part in _in_parts(bonuses)
    ]
    with transaction.atomic():
        lock_recruitment(recruitment)
        # A second click gets this far too. Its batches at Prolific are forgotten, and so never paid.
        _payable(recruitment, seen)
        return [_gather(recruitment, part, Batch.State.QUOTED, remote, found) for part, remote in quoted]


@transaction.atomic
def list_for_hand(recruitment: Recruitment, user: User, chosen: Collection[int]) -> list[Batch]:
    """Set them aside for pasting into Prolific, so that no later list holds them again."""
    recruitment = lock_recruitment(recruitment)
    if recruitment.account_id:
        raise Refused("stale", "This study pays through its Prolific account.")
    bonuses = _payable(recruitment, chosen)
    log_act(recruitment.study, user, "listed_bonuses", count=len(bonuses))
    return [_gather(recruitment, part, Batch.State.LISTED) for part in _in_parts(bonuses)]


@transaction.atomic
def mark_paid(recruitment: Recruitment, user: User, chosen: Collection[int]) -> int:
    """Record that these bonuses, which are in no batch, were paid in some other way."""
    check_may_act(user, lock_recruitment(recruitment))
    bonuses = _unbatched(recruitment, chosen)
    record_payment(Bonus.objects.filter(pk__in=chosen))
    log_act(recruitment.study, user, "marked_bonuses_as_paid", count=len(bonuses))
    return len(bonuses)


@transaction.atomic
def mark_batch_paid(batch: Batch, user: User, shown: Collection[int] = ()) -> None:
    """On the researcher's word, for a pasted list or for a payment that Prolific's API does not show.

    Whoever withdraws drops out of a list, and stays unpaid unless their bonus is among those `shown`.
    """
    batch = lock_batch(batch)
    check_may_act(user, batch.recruitment)
    if batch.state not in (Batch.State.LISTED, Batch.State.ACCEPTED, Batch.State.UNKNOWN):
        raise stale(batch)
    batch.note = f"Marked as paid by {user}."
    dropped = batch.bonuses.filter(participant__outside_id="").exclude(pk__in=shown)
    if batch.state == Batch.State.LISTED and (left_out := list(dropped)):
        batch.items.filter(bonus__in=left_out).delete()
        batch.size, batch.cents = (
            batch.size - len(left_out),
            batch.cents - sum(each.cents for each in left_out),
        )
        batch.note += (
            f" Not in the list, and still unpaid: {', '.join(each.participant.code for each in left_out)}."
        )
    record_payment(batch.bonuses)
    batch.state = Batch.State.PAID
    batch.save()
    log_act(batch.recruitment.study, user, "marked_bonuses_as_paid", batch=batch.pk)


@transaction.atomic
def cancel(batch: Batch, user: User) -> None:
    batch = lock_batch(batch)
    check_may_act(user, batch.recruitment)
    if batch.state not in (Batch.State.QUOTED, Batch.State.CONFIRMED, Batch.State.LISTED):
        raise stale(batch)
    dissolve(batch, f"Cancelled by {user}.")
    log_act(batch.recruitment.study, user, "cancelled_bonuses", batch=batch.pk)


def dissolve(batch: Batch, note: str) -> None:
    """Its unpaid bonuses can then go into another. Needs the recruitment's lock."""
    batch.items.filter(bonus__paid_at=None).delete()
    batch.state, batch.note = Batch.State.CANCELLED, note
    batch.save()


def lock_batch(batch: Batch) -> Batch:
    """A fresh copy, under its recruitment's lock."""
    return lock_recruitment(batch.recruitment).batches.get(pk=batch.pk)


def stale(batch: Batch) -> Refused:
    return Refused("stale", f'{batch} is now "{batch.get_state_display()}", so nothing was changed.')


def submission_of(bonus: Bonus, found: Submissions) -> RemoteSubmission:
    submission = found.get(bonus.participant.prolific_entry.key)
    if submission is None:
        raise Refused("invalid", f"Prolific lists no submission of {bonus.participant}. Untick them.")
    return submission


def _unbatched(recruitment: Recruitment, chosen: Collection[int]) -> list[Bonus]:
    bonuses = list(bonuses_of(recruitment).filter(pk__in=chosen, item=None, paid_at=None, cents__gt=0))
    if not chosen:
        raise Refused("invalid", "Tick at least one bonus.")
    if len(bonuses) != len(set(chosen)):
        raise Refused("stale", "Some of these bonuses are already in a batch, or paid. Nothing was added.")
    return bonuses


def _payable(recruitment: Recruitment, chosen: Collection[int]) -> list[Bonus]:
    bonuses = _unbatched(recruitment, chosen)
    for bonus in bonuses:
        if obstacle := obstacle_to(bonus, recruitment):
            raise Refused("invalid", f"{bonus.participant} cannot be paid from here. {obstacle}")
    if len({bonus.currency for bonus in bonuses}) > 1:
        raise Refused("invalid", "These bonuses are in different currencies. Tick those of one at a time.")
    return bonuses


def _in_parts(bonuses: list[Bonus]) -> list[list[Bonus]]:
    return [bonuses[start : start + MAX_BONUSES] for start in range(0, len(bonuses), MAX_BONUSES)]


def _quote(recruitment: Recruitment, bonuses: Sequence[Bonus], found: Submissions) -> RemoteBatch:
    client, remote = recruitment.client(), None
    amounts = {submission_of(bonus, found).id: bonus.cents for bonus in bonuses}
    # It is not known whether a quota study's bonuses go by the child study or by its parent.
    if (child := submission_of(bonuses[0], found).study_id) and child != recruitment.remote_id:
        with suppress(ProlificError):
            remote = client.quote_bonuses(child, amounts)
    remote = remote or client.quote_bonuses(recruitment.remote_id, amounts)
    ours = sum(bonus.cents for bonus in bonuses)
    if remote.amount != ours or remote.total_amount < ours:
        theirs = round(remote.amount) if remote.amount != ours else remote.total_amount
        raise Refused(
            "mismatch",
            f"Nothing was paid: Prolific makes these bonuses {with_currency(theirs, recruitment.currency)}, "
            f"but they add up to {with_currency(ours, recruitment.currency)}. Ask Prolific's support why.",
        )
    return remote


def _gather(
    recruitment: Recruitment,
    bonuses: Sequence[Bonus],
    state: Batch.State,
    remote: RemoteBatch | None = None,
    found: Submissions | None = None,
) -> Batch:
    batch = recruitment.batches.create(
        state=state,
        remote_id=remote.id if remote else "",
        total_cents=remote.total_amount if remote else None,
        size=len(bonuses),
        currency=bonuses[0].currency,
        cents=sum(bonus.cents for bonus in bonuses),
    )
    earlier = {bonus: submission_of(bonus, found).bonus_payments for bonus in bonuses} if found else {}
    BatchItem.objects.bulk_create(
        BatchItem(batch=batch, bonus=b, earlier_payments=earlier.get(b) or []) for b in bonuses
    )
    return batch
