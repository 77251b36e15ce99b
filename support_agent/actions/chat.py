"""What a person says to their assistant, and their answer when it asks before a move."""

from django.db import transaction
from django.utils.translation import gettext as _

from negotiation.actions.locks import require_running
from negotiation.actions.moves import checked_message, make_move
from negotiation.actions.record import log_activity
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat
from parley.commands import Refused
from support_agent.actions.messages import Author, add_to_chat, lock_assistant, publish
from support_agent.actions.turns import queue_turn
from support_agent.capabilities import Capability
from support_agent.models import Turn
from support_agent.permissions import capability_state

MAX_WAITING_TURNS = 6


@transaction.atomic
def send_chat(seat: Seat, text: str) -> None:
    """Takes the session's lock. A message that arrives during a turn waits for it."""
    assistant = lock_assistant(seat)
    require_running(assistant.seat.session)
    if not capability_state(assistant).has(Capability.CHAT):
        raise Refused("forbidden", _("The assistant's chat is switched off."))
    if not (text := checked_message(text).strip()):
        raise Refused("invalid", _("Write a message first."))
    if assistant.open_turns.count() >= MAX_WAITING_TURNS:
        raise Refused("too_fast", _("Wait for the assistant to answer your earlier messages."))
    add_to_chat(assistant, Author.PERSON, text)
    queue_turn(assistant, Turn.Kind.CHAT, text)
    publish(assistant)


@transaction.atomic
def answer_confirmation(seat: Seat, confirmation_id: int, *, approved: bool) -> None:
    """Takes the session's lock. An approved move is the person's own."""
    assistant = lock_assistant(seat)
    seat, asked = assistant.seat, assistant.confirmation
    if asked is None or asked["id"] != confirmation_id:
        raise Refused("stale", _("The negotiation has moved on. Look at the latest offer first."))
    log_activity(
        seat, Actor.PERSON, "Assistant", "confirmation_answered", move=asked["kind"], approved=approved
    )
    assistant.confirmation = None
    publish(assistant)
    if approved:
        decision = Decision(MoveKind(asked["kind"]), asked["offer"], asked["message"])
        make_move(seat.session_id, seat.role, Actor.PERSON, asked["seen"], decision)
