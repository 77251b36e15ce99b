"""What a person says to their assistant, and their answer when it asks before a move."""

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from negotiation.actions.drafts import change_draft
from negotiation.actions.locks import require_running
from negotiation.actions.moves import checked_message, make_move
from negotiation.actions.record import log_activity
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat
from parley.commands import Refused
from support_agent.actions.messages import Author, add_to_chat, lock_assistant, publish
from support_agent.actions.turns import fence_turns, queue_turn
from support_agent.capabilities import Capability
from support_agent.models import Turn
from support_agent.permissions import capability_state

MAX_WAITING_TURNS = 6


@transaction.atomic
def send_chat(seat: Seat, text: str, seen: int | None = None, key: str = "") -> None:
    """Takes the session's lock. A message that arrives during a turn waits for it.

    `seen` is the number of moves on the person's page, by default the present one. A second call with the
    same `key` does nothing.
    """
    assistant = lock_assistant(seat)
    if key and seat.chat_messages.filter(key=key).exists():
        return
    require_running(assistant.seat.session)
    if not capability_state(assistant).has(Capability.CHAT):
        raise Refused("forbidden", _("The assistant's chat is switched off."))
    if not (text := checked_message(text).strip()):
        raise Refused("invalid", _("Write a message first."))
    if assistant.open_turns.count() >= MAX_WAITING_TURNS:
        raise Refused("too_fast", _("Wait for the assistant to answer your earlier messages."))
    add_to_chat(assistant, Author.PERSON, text, key=key)
    seat = assistant.seat
    moves = seat.session.move_count if seen is None else min(seen, seat.session.move_count)
    queue_turn(assistant, Turn.Kind.CHAT, text, asked_moves=moves, asked_draft_version=seat.draft_version)
    publish(assistant)


@transaction.atomic
def stop_reply(seat: Seat) -> None:
    """Takes the session's lock. It also withdraws the messages that wait for an answer."""
    assistant = lock_assistant(seat)
    turn = assistant.open_turns.filter(kind=Turn.Kind.CHAT).first()
    if turn is None:
        return
    if assistant.writing:
        # The model should know what the person has read. A turn saves the question with its first round.
        question = [] if turn.rounds else [{"role": "user", "content": turn.text}]
        assistant.messages += [*question, {"role": "assistant", "content": assistant.writing["text"]}]
    fence_turns(assistant, Q(kind=Turn.Kind.CHAT))
    log_activity(assistant.seat, Actor.PERSON, "Assistant", "reply_stopped", turn=turn.pk)
    publish(assistant)


@transaction.atomic
def undo_draft(seat: Seat) -> None:
    """Takes the session's lock. Puts back the draft that the agent overwrote."""
    assistant = lock_assistant(seat)
    if (earlier := assistant.undo) is None:
        raise Refused("stale", _("There is nothing to undo."))
    assistant.undo = None
    log_activity(assistant.seat, Actor.PERSON, "Assistant", "draft_undone", turn=earlier["turn"])
    publish(assistant)
    change_draft(
        assistant.seat,
        Actor.PERSON,
        dict.fromkeys(assistant.seat.draft_offer) | earlier["offer"],
        earlier["message"],
    )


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
