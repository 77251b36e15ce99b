"""A partner's message in a negotiation that has begun."""

from django.db import transaction

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.specs import MAX_MESSAGE_LENGTH
from odrl.dataspace.actions.sending import (
    acknowledge,
    advance,
    close,
    enter,
    keep_agreement,
    lock_negotiation,
    record,
    terms_on_the_table,
)
from odrl.dataspace.domain import DataspaceDomain
from odrl.dataspace.models import Negotiation
from odrl.dataspace.protocol.addresses import is_under
from odrl.dataspace.protocol.messages import Envelope, reason_in
from odrl.dataspace.protocol.policies import terms_in
from odrl.dataspace.protocol.states import PROPOSALS, STATE_AFTER, Kind, may_send
from odrl.dataspace.terms import Terms
from odrl.policies.files import naming
from odrl.policies.model import Document
from parley.commands import Refused


def receive(negotiation: Negotiation, envelope: Envelope) -> Negotiation:
    """Takes the negotiation's lock. Raises `Refused` or `PolicyError`, and then changes nothing."""
    if "callbackAddress" in envelope.body:
        require_callback(negotiation.partner.url, envelope)
    offered = offered_terms(envelope, negotiation.terms) if envelope.kind in PROPOSALS else None
    with transaction.atomic():
        negotiation = lock_negotiation(negotiation.pk)
        if negotiation.messages.filter(is_ours=False, digest=envelope.digest).exists():
            return negotiation
        _admit(negotiation, envelope)
        record(negotiation, envelope, is_ours=False)
        if envelope.kind == Kind.TERMINATION:
            _note_termination(negotiation, reason_in(envelope.body))
        elif not negotiation.ending:
            _act_on(negotiation, envelope, offered)
        enter(negotiation, STATE_AFTER[envelope.kind])
        advance(negotiation)
    return negotiation


def require_callback(base: str, envelope: Envelope) -> str:
    address = envelope.body["callbackAddress"]
    if not (isinstance(address, str) and is_under(base, address)):
        raise Refused("invalid", f'"callbackAddress" must lie below your registered address, {base}.')
    return address.removesuffix("/")


def offered_terms(envelope: Envelope, terms: Terms) -> Document:
    with naming("offer"):
        terms.require_parties(envelope.policy)
        return terms_in(envelope.policy, envelope.contexts)


def _admit(negotiation: Negotiation, envelope: Envelope) -> None:
    sender = 1 - negotiation.role
    negotiation.their_pid = negotiation.their_pid or envelope.pid(sender)
    if (envelope.pid(0), envelope.pid(1)) != negotiation.pids:
        raise Refused("invalid", "The message's providerPid and consumerPid are not this negotiation's.")
    # An answer can overtake the acknowledgement of our message, and then stands for it.
    ours = negotiation.unacknowledged()
    if ours and ours.attempts and may_send(STATE_AFTER[Kind(ours.kind)], sender, envelope.kind):
        acknowledge(negotiation, ours)
    if not may_send(negotiation.state, sender, envelope.kind):
        raise Refused("illegal", f"This {envelope.kind} is not allowed in the state {negotiation.state}.")


def _act_on(negotiation: Negotiation, envelope: Envelope, offered: Document | None) -> None:
    if offered:
        negotiation.may_fall_back = False
        take_offer(negotiation, offered)
    elif envelope.kind == Kind.ACCEPTANCE:
        _move(negotiation, Decision(MoveKind.ACCEPT))
    elif envelope.kind == Kind.AGREEMENT:
        terms = negotiation.terms
        if faults := terms.faults_of(envelope, terms_on_the_table(negotiation)):
            # Some connectors answer any request with their catalogue's terms.
            negotiation.may_fall_back = negotiation.may_fall_back and not terms.faults_of(
                envelope, terms.theirs
            )
            close(negotiation, f"The agreement is not the last offer: {'; '.join(faults).rstrip('.')}.")
            return
        negotiation.may_fall_back = False
        keep_agreement(negotiation, envelope)
        if negotiation.session.is_running:
            _move(negotiation, Decision(MoveKind.ACCEPT))


def take_offer(negotiation: Negotiation, offered: Document) -> None:
    """Makes the partner's move. Needs the negotiation's lock."""
    session = negotiation.session
    assert isinstance(session.domain, DataspaceDomain)
    if session.floor.may_offer(session.setup, 1 - negotiation.role):
        _move(negotiation, Decision(MoveKind.OFFER, session.domain.outcome_of(offered)))
    else:
        _move(negotiation, Decision(MoveKind.END))
        close(negotiation, "No agreement was reached.")


def _note_termination(negotiation: Negotiation, reason: str) -> None:
    session = negotiation.session
    if session.is_running and session.role_to_move != negotiation.role:
        _move(negotiation, Decision(MoveKind.END, message=reason[:MAX_MESSAGE_LENGTH]))
    close(negotiation, f"The partner terminated it. {reason}".strip())


def _move(negotiation: Negotiation, decision: Decision) -> None:
    session = negotiation.session
    make_move(session.pk, 1 - negotiation.role, Actor.PARTNER, session.move_count, decision)
    session.refresh_from_db()
