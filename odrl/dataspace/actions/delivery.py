"""One attempt to deliver a message, and what follows from the partner's answer."""

from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from odrl.dataspace import client
from odrl.dataspace.actions.sending import (
    acknowledge,
    advance,
    close,
    enter,
    lock_negotiation,
    queue_delivery,
)
from odrl.dataspace.models import Message, Negotiation
from odrl.dataspace.protocol.addresses import segment
from odrl.dataspace.protocol.messages import provider_pid_in
from odrl.dataspace.protocol.states import COMMITMENTS, STATE_AFTER, Kind, State, may_send

FIRST_WAIT = timedelta(seconds=0.5)
LONGEST_WAIT = timedelta(minutes=5)
# A partner may refuse an answer that overtook our acknowledgement of its own message.
MAX_REFUSALS = 4


class Verdict(Enum):
    TAKEN = auto()
    UNKNOWN = auto()
    REFUSED = auto()
    ENDED = auto()


class Answer(NamedTuple):
    verdict: Verdict
    detail: str = ""
    status: int = 0
    their_pid: str = ""


def begin_attempt(negotiation_id: str, message_id: int) -> tuple[Negotiation, Message] | None:
    """Takes the negotiation's lock. From here on, the partner may have the message."""
    negotiation = lock_negotiation(negotiation_id)
    message = negotiation.unacknowledged()
    if message is None or message.pk != message_id:
        return None
    message.attempts += 1
    message.save()
    return negotiation, message


def attempt(negotiation: Negotiation, message: Message) -> Answer:
    """Call it outside any transaction."""
    partner, address, envelope = negotiation.partner, negotiation.their_address, message.envelope
    place = "/".join(filter(None, ["negotiations", segment(negotiation.their_pid)]))
    try:
        reply = client.call(partner, address, f"{place}/{envelope.route}", envelope.body)
        if not negotiation.their_pid:
            return _first_answer(reply)
        if reply.is_success or envelope.kind == Kind.TERMINATION:
            return Answer(Verdict.TAKEN)
        # Some connectors refuse a message that they have already, so their state decides.
        state = client.call(partner, address, place).body.get("state")
    except client.Unreachable as error:
        return Answer(Verdict.UNKNOWN, str(error))
    if state == STATE_AFTER[envelope.kind]:
        return Answer(Verdict.TAKEN)
    if state == State.TERMINATED:
        return Answer(Verdict.ENDED, "The partner has terminated it.")
    is_in_doubt = envelope.kind in COMMITMENTS and state != negotiation.state
    return Answer(Verdict.UNKNOWN if is_in_doubt else Verdict.REFUSED, str(reply), reply.status)


def _first_answer(reply: client.Reply) -> Answer:
    if not reply.is_success:
        return Answer(Verdict.ENDED, str(reply), reply.status)
    if not (pid := provider_pid_in(reply.body)):
        return Answer(Verdict.ENDED, "The partner's answer has no valid providerPid.", reply.status)
    return Answer(Verdict.TAKEN, their_pid=pid)


def note_answer(negotiation_id: str, message_id: int, answer: Answer) -> None:
    """Takes the negotiation's lock. The partner's next message may have come first, and settled it."""
    negotiation = lock_negotiation(negotiation_id)
    message = negotiation.unacknowledged()
    if message is None or message.pk != message_id:
        return
    message.error = answer.detail
    message.refusals += answer.verdict == Verdict.REFUSED
    if answer.verdict == Verdict.TAKEN:
        negotiation.their_pid = negotiation.their_pid or answer.their_pid
        acknowledge(negotiation, message)
    elif answer.verdict == Verdict.ENDED or message.refusals >= MAX_REFUSALS:
        message.status = Message.Status.REFUSED
        message.save()
        # Another status than 400 is not about the terms, so other terms would fare no better.
        negotiation.may_fall_back &= answer.status == 400
        close(negotiation, f"Our {message.kind} was refused. {answer.detail}")
        if answer.verdict == Verdict.ENDED or not may_send(
            negotiation.state, negotiation.role, Kind.TERMINATION
        ):
            enter(negotiation, State.TERMINATED)
    else:
        message.save()
        queue_delivery(
            negotiation, message, min(LONGEST_WAIT, FIRST_WAIT * 2 ** min(message.attempts - 1, 10))
        )
    advance(negotiation)
