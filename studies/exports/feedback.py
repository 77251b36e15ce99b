from collections.abc import Iterator
from typing import NamedTuple

from studies.exports.selection import Batch, Selection
from studies.exports.tables import ROUND, SESSION, Column, Row, Table, factor_columns
from studies.models import Feedback


class Remark(NamedTuple):
    feedback: Feedback
    move: int | None
    text: str


def _columns(selection: Selection) -> list[Column]:
    return [
        Column("step", "text", "The feedback's step.", "feedback.visit.step"),
        SESSION,
        ROUND,
        *factor_columns(selection, with_within=True),
        Column("author", "text", "Who wrote it: rules or model.", "feedback.author"),
        Column("move", "integer", "The move that it is about, as in moves.csv. Empty for the whole round."),
        Column("text", "text", "What the participant was shown."),
        Column("at", "time", "When it was written.", "feedback.written_at"),
        Column("failure", "text", "Why the rules stood in for the model.", "feedback.failure"),
    ]


def _rows(batch: Batch) -> Iterator[Row]:
    people = {participant.pk: participant for participant in batch.participants}
    written = Feedback.objects.filter(visit__participant__in=people, written_at__isnull=False)
    for feedback in written.select_related("visit", "played").order_by("visit__participant", "pk"):
        comments = sorted((int(move), text) for move, text in feedback.comments.items())
        for move, text in [(None, feedback.summary), *comments]:
            yield Row(people[feedback.visit.participant_id], Remark(feedback, move, text), feedback.played)


FEEDBACK = Table(
    "feedback", "A comment on one of a participant's moves, or on a whole round.", _columns, _rows
)
