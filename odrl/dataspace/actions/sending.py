"""What we send next. Only one message is on its way at a time, and the next is chosen when it has arrived.

All of this needs the lock that `lock_negotiation` takes.
"""

import uuid
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.utils import timezone

from negotiation.actions.locks import lock_session
from negotiation.actions.moves import make_move
from negotiation.actions.record import flag_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Move, Session
from odrl.dataspace.domain import DOMAIN, TERMS
from odrl.dataspace.models import Message, Negotiation
from odrl.dataspace.protocol.messages import MAX_REASON_LENGTH, Envelope, write_message
from odrl.dataspace.protocol.states import CONSUMER, PROPOSALS, STATE_AFTER, Kind, State, may_send
from odrl.policies.model import Document
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.jobs.actions import enqueue


def lock_negotiation(pk: uuid.UUID | str) -> Negotiation:
    """Takes its session's lock, which moves take too. Call it in a transaction."""
    session_id = Negotiation.objects.filter(pk=pk).values_list("session", flat=True).first()
    if session_id is None:
        raise Refused("over", "This negotiation no longer exists.")
    session = lock_session(session_id)
    negotiation = Negotiation.objects.select_related("partner").get(pk=pk)
    negotiation.session = session
    return negotiation


def note_move(session: Session, move: Move, **_: Any) -> None:
    """Sends what Bambon or the person at the desk has decided."""
    if session.setup.scenario.domain != DOMAIN or move.role is None:
        return
    negotiation = Negotiation.objects.filter(session=session, role=move.role).first()
    if negotiation is None:
        return
    negotiation.session = session
    if move.kind in (MoveKind.END, MoveKind.FAILURE):
        negotiation.may_fall_back = False
        close(negotiation, move.message or "No agreement was reached.")
    advance(negotiation)


def close(negotiation: Negotiation, reason: str) -> None:
    """Resolves to terminate. `advance` does so as soon as the protocol allows."""
    negotiation.ending = negotiation.ending or reason[:MAX_REASON_LENGTH]
    if negotiation.session.is_running:
        with suppress(Refused):
            make_move(negotiation.session_id, None, Actor.SYSTEM, 0, Decision(MoveKind.STOP))
    negotiation.messages.filter(status=Message.Status.WAITING, attempts=0).exclude(
        kind=Kind.TERMINATION
    ).update(status=Message.Status.DROPPED)


def enter(negotiation: Negotiation, state: State, reason: str = "") -> None:
    negotiation.state = state
    if state == State.TERMINATED:
        close(negotiation, reason)
        negotiation.messages.filter(status=Message.Status.WAITING).update(status=Message.Status.DROPPED)
        if negotiation.session.status == Session.Status.AGREED:
            flag_session(negotiation.session_id, "never_finalized", negotiation.ending)
        if negotiation.may_fall_back:
            queue("FallBack", negotiation)


def acknowledge(negotiation: Negotiation, message: Message) -> None:
    message.status, message.error = Message.Status.ACKNOWLEDGED, ""
    message.save()
    enter(negotiation, STATE_AFTER[Kind(message.kind)])


def advance(negotiation: Negotiation) -> None:
    """Queues the message that is due, if one is, and saves the negotiation."""
    if not (negotiation.is_over or negotiation.unacknowledged()):
        if negotiation.ending and negotiation.state == State.STARTING:
            enter(negotiation, State.TERMINATED)
        elif envelope := _due(negotiation):
            queue_delivery(negotiation, record(negotiation, envelope, is_ours=True))
    negotiation.save()
    emit(negotiation.stream_id, [NewEvent("stewards", "dataspace", {"state": negotiation.state})])


def record(negotiation: Negotiation, envelope: Envelope, *, is_ours: bool) -> Message:
    return negotiation.messages.create(
        is_ours=is_ours,
        kind=envelope.kind,
        body=envelope.body,
        digest=envelope.digest,
        status=Message.Status.WAITING if is_ours else Message.Status.RECEIVED,
    )


def queue_delivery(negotiation: Negotiation, message: Message, delay: timedelta = timedelta()) -> None:
    queue("Deliver", negotiation, delay, message=message.pk, attempts=message.attempts)


def queue(work: str, negotiation: Negotiation, delay: timedelta = timedelta(), **more: int) -> None:
    key = ":".join(map(str, ["dataspace", work, negotiation.pk, *more.values()]))
    arguments = {"negotiation": str(negotiation.pk), **more}
    enqueue(f"odrl.dataspace.jobs.{work}", key, negotiation.ownership, arguments, timezone.now() + delay)


def _due(negotiation: Negotiation) -> Envelope | None:
    session, role, pids = negotiation.session, negotiation.role, negotiation.pids

    def may(kind: Kind) -> bool:
        return may_send(negotiation.state, role, kind)

    if negotiation.ending:
        return (
            write_message(Kind.TERMINATION, pids, reason=[negotiation.ending])
            if may(Kind.TERMINATION)
            else None
        )
    if session.is_running:
        has_moved = session.move_count > 0 and session.role_to_move != role
        return _proposal(negotiation) if has_moved and may(PROPOSALS[role]) else None
    if session.status != Session.Status.AGREED or negotiation.awaits_approval:
        return None
    if may(Kind.AGREEMENT):
        return _agreement(negotiation)
    return next(
        (write_message(k, pids) for k in (Kind.ACCEPTANCE, Kind.VERIFICATION, Kind.FINALIZATION) if may(k)),
        None,
    )


def terms_on_the_table(negotiation: Negotiation) -> Document:
    assert negotiation.session.offer is not None
    return negotiation.session.offer[TERMS]


def _proposal(negotiation: Negotiation) -> Envelope:
    is_first = negotiation.role == CONSUMER and negotiation.state == State.STARTING
    offer = {
        # A new identifier tells an offer that we repeat from a message that arrives twice.
        "@id": negotiation.catalogue_offer_id if is_first else uuid.uuid4().urn,
        "@type": "Offer",
        **negotiation.terms.stated_in_offers(),
        **terms_on_the_table(negotiation),
    }
    callback = {"callbackAddress": negotiation.our_address} if is_first else {}
    return write_message(PROPOSALS[negotiation.role], negotiation.pids, offer, **callback)


def _agreement(negotiation: Negotiation) -> Envelope:
    """The very terms that were accepted. `make_move` has checked them against the hard policy."""
    agreement = {
        "@id": uuid.uuid4().urn,
        "@type": "Agreement",
        "timestamp": timezone.now().strftime("%Y-%m-%dT%H:%M:%SZ"),
        **negotiation.terms.stated_in_offers(),
        **terms_on_the_table(negotiation),
    }
    envelope = write_message(Kind.AGREEMENT, negotiation.pids, agreement)
    keep_agreement(negotiation, envelope)
    return envelope


def keep_agreement(negotiation: Negotiation, envelope: Envelope) -> None:
    negotiation.agreement = {"@context": envelope.contexts, **envelope.policy}
    negotiation.agreement_id = envelope.policy["@id"]
