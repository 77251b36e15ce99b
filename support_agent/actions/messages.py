"""Telling the person something. Every function needs the session's lock, and checks no permission."""

from typing import Any

from negotiation.actions.locks import lock_seat
from negotiation.models import Seat
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.text import storable
from support_agent.models import Assistant, ChatMessage
from support_agent.state import message_state, panel_state, writing_state

Author, Channel = ChatMessage.Author, ChatMessage.Channel

MAX_TEXT_LENGTH = 8000
MAX_TOAST_LENGTH = 600


def lock_assistant(seat: Seat) -> Assistant:
    """Take the session's lock, and read the seat's assistant afresh."""
    try:
        return lock_seat(seat).assistant
    except Assistant.DoesNotExist:
        raise Refused("forbidden", "This seat has no assistant.") from None


def publish(assistant: Assistant) -> None:
    """Save the assistant, and push its state."""
    assistant.save()
    seat = assistant.seat
    emit(seat.session.stream_id, [NewEvent(seat.audience, "assistant", {"set": panel_state(assistant)})])


def add_to_chat(
    assistant: Assistant, author: str, text: str, channel: str = Channel.CHAT, **fields: Any
) -> None:
    seat = assistant.seat
    message = _record(assistant, author, channel, text, **fields)
    emit(seat.session.stream_id, [NewEvent(seat.audience, "chat", {"add": {"chat": message_state(message)}})])


def show_writing(assistant: Assistant, writing: dict[str, Any] | None) -> None:
    assistant.writing, seat = writing, assistant.seat
    assistant.save(update_fields=["writing"])
    emit(seat.session.stream_id, [NewEvent(seat.audience, "writing", {"set": writing_state(assistant)})])


def keep_unfinished(assistant: Assistant) -> None:
    """The person has read the start of the reply, so it stays in the chat and on the record."""
    if writing := assistant.writing:
        show_writing(assistant, None)
        fields = {"first_word_ms": writing["first_word_ms"], "is_unfinished": True}
        add_to_chat(assistant, Author.AGENT, writing["text"], **fields)


def add_toast(assistant: Assistant, author: str, text: str, level: str, *, is_prompted: bool = False) -> None:
    seat = assistant.seat
    toast = _record(assistant, author, Channel.TOAST, text[:MAX_TOAST_LENGTH], is_prompted=is_prompted)
    emit(seat.session.stream_id, [NewEvent(seat.audience, "toast", {"text": toast.text, "level": level})])


def write_on_board(
    assistant: Assistant, text: str, *, append: bool = False, is_prompted: bool = False
) -> None:
    text = _record(assistant, Author.AGENT, Channel.BOARD, text, is_prompted=is_prompted).text
    assistant.board = (f"{assistant.board}\n\n{text}" if append else text)[-MAX_TEXT_LENGTH:].strip()
    publish(assistant)


def _record(assistant: Assistant, author: str, channel: str, text: str, **fields: Any) -> ChatMessage:
    return ChatMessage.objects.create(
        seat=assistant.seat,
        author=author,
        channel=channel,
        text=storable(text[:MAX_TEXT_LENGTH]),
        moves_made=assistant.seat.session.move_count,
        **fields,
    )
