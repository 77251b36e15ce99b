from collections.abc import Iterator
from typing import Any

from studies.exports.selection import Batch
from studies.exports.tables import ROUND, SESSION, Column, Row, Table
from support_agent.models import ChatMessage

MOVES_MADE = Column("moves_made", "integer", "How many moves the session had by then.")
AT = Column("at", "time", "When it happened.", "created_at")

CHAT_COLUMNS = [
    SESSION,
    ROUND,
    MOVES_MADE,
    AT,
    Column("author", "text", f"One of: {', '.join(ChatMessage.Author.values)}."),
    Column("channel", "text", f"Where it appeared: {', '.join(ChatMessage.Channel.values)}."),
    Column("sender", "text", "The name that a custom agent signed with."),
    Column("is_prompted", "boolean", "0 if the assistant spoke up unasked."),
    Column("text", "text", "The message."),
    Column("first_word_ms", "integer", "For an answer: milliseconds from the question to its first word."),
    Column("is_unfinished", "boolean", "1 if it was stopped or broke off."),
]

ADVICE_COLUMNS = [
    SESSION,
    ROUND,
    MOVES_MADE,
    AT,
    Column("kind", "text", "What the assistant advised: offer, accept or end."),
    Column("draft_before", "json", "The participant's draft before the advice."),
    Column("draft_before_utility", "number", "Its utility to the participant."),
    Column("advised", "json", "The offer to make or to accept. Empty for end."),
    Column("advised_utility", "number", "Its utility to the participant. For end, the reserved value."),
    Column(
        "sent_move",
        "integer",
        "The seat's next move, as in moves.csv. Empty if it made none.",
        "sent_move_number",
    ),
    Column("sent_kind", "text", "That move's kind."),
    Column("sent_actor", "text", "That move's actor."),
    Column("sent", "json", "That move's offer."),
    Column("sent_utility", "number", "Its utility to the participant."),
    Column(
        "was_adopted",
        "boolean",
        "Whether that move was exactly what was advised.",
        lambda advice: advice.was_adopted if advice.sent_move_number else None,
    ),
]


def _rows(batch: Batch, by_seat: dict[int, list[Any]]) -> Iterator[Row]:
    for each in batch.rounds:
        for record in by_seat[each.seat.pk]:
            yield Row(each.visit.participant, record, each.visit)


CHAT = Table(
    "chat",
    "A message between a participant and their assistant.",
    lambda _: CHAT_COLUMNS,
    lambda batch: _rows(batch, batch.chat),
)
ADVICE = Table(
    "advice",
    "A move that the assistant drafted or recommended, beside what the participant's seat did next.",
    lambda _: ADVICE_COLUMNS,
    lambda batch: _rows(batch, batch.advice),
)
