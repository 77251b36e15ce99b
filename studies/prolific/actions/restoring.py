"""Keeping a restored backup from paying anybody twice."""

from typing import Any

from django.db import transaction

from parley.backups import journal
from studies.pay.actions import PAID, record_payment
from studies.pay.models import Bonus
from studies.prolific.actions.batching import dissolve
from studies.prolific.models import Batch

State = Batch.State


@transaction.atomic
def mark_paid_again(**_: Any) -> str:
    """Nothing else runs during a restore, so it takes no lock."""
    tokens, unpaid = journal.noted(PAID), Bonus.objects.filter(paid_at=None)
    paid = [pk for pk, token in unpaid.values_list("pk", "participant__token") if str(token) in tokens]
    for batch in Batch.objects.filter(state__in=[State.QUOTED, State.CONFIRMED, State.LISTED]):
        # A confirmed one would go out by itself, and may have gone already.
        if batch.state == State.CONFIRMED or not set(paid).isdisjoint(
            batch.items.values_list("bonus", flat=True)
        ):
            dissolve(batch, "Set aside by a restore: some or all of it may have been paid since the backup.")
    for pk in paid:
        record_payment(unpaid.filter(pk=pk))
    return f"Bonuses marked as paid again: {len(paid)}." if paid else ""
