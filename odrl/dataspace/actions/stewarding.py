"""What a steward, or the passing of time, does to a negotiation. Each takes its lock."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction

from negotiation.actions.sessions import hand_seat_to
from odrl.dataspace.actions.sending import advance, close, enter, lock_negotiation, queue
from odrl.dataspace.models import Decider
from odrl.dataspace.protocol.states import State
from parley.commands import Refused
from parley.people.models import Guest

TIME_TO_SAY_SO = timedelta(hours=1)


@transaction.atomic
def approve(negotiation_id: UUID, by: str) -> None:
    negotiation = lock_negotiation(negotiation_id)
    if not negotiation.awaits_approval:
        raise Refused("stale", "There is no deal to approve.")
    negotiation.approved_by = by
    advance(negotiation)


@transaction.atomic
def terminate(negotiation_id: UUID, reason: str) -> None:
    """The partner is told the reason."""
    negotiation = lock_negotiation(negotiation_id)
    if negotiation.is_over or negotiation.is_committed:
        raise Refused("over", "It is too late: the negotiation is over, or our last word has been sent.")
    negotiation.may_fall_back = False
    close(negotiation, reason.strip() or "A person ended the negotiation.")
    advance(negotiation)


@transaction.atomic
def take_seat(negotiation_id: UUID, guest: Guest) -> None:
    negotiation = lock_negotiation(negotiation_id)
    if negotiation.decider != Decider.PERSON:
        raise Refused("invalid", "Bambon negotiates this one.")
    hand_seat_to(negotiation.session, negotiation.role, guest)


def expire(negotiation_id: str, *, is_final: bool) -> None:
    """Terminates it, and later gives up on telling the partner. Once we are committed, we wait for it."""
    negotiation = lock_negotiation(negotiation_id)
    if negotiation.is_over or negotiation.is_committed:
        return
    negotiation.may_fall_back = False
    close(negotiation, "The negotiation was open for too long.")
    if is_final:
        enter(negotiation, State.TERMINATED)
    else:
        queue("Expire", negotiation, TIME_TO_SAY_SO, is_final=1)
    advance(negotiation)
