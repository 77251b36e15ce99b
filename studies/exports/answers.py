from collections.abc import Iterator
from typing import NamedTuple

from studies.design.items import WITH_RANGE, ItemKind, ItemSpec
from studies.exports.selection import Batch, Selection
from studies.exports.tables import ROUND, Column, Row, RowColumn, Table, factor_columns
from studies.models import Answer, Visit


class Given(NamedTuple):
    answer: Answer
    item: ItemSpec
    # The round that the question came before or after.
    round: Visit | None

    @property
    def text(self) -> str | None:
        value = self.answer.value
        return " | ".join(value) if isinstance(value, list) else value if isinstance(value, str) else None

    @property
    def number(self) -> float | None:
        value = self.answer.value
        if self.item.kind in WITH_RANGE or value is None:
            return value
        is_one_option = self.item.kind not in (ItemKind.MULTIPLE, ItemKind.TEXT)
        return self.item.options.index(value) + 1 if is_one_option else None


def _columns(selection: Selection) -> list[Column]:
    return [
        RowColumn("step", "text", "The step's name.", "visit.step"),
        Column(
            "session",
            "text",
            "The negotiation that it came before or after.",
            lambda g: g.round and g.round.session_id,
        ),
        ROUND,
        *factor_columns(selection, with_within=True),
        Column("item", "text", "The question's name.", "item.name"),
        Column("kind", "text", f"One of: {', '.join(ItemKind.values)}.", "item.kind"),
        Column("question", "text", "Its wording.", "item.text"),
        Column(
            "attempt", "integer", "The try, from 1. Only a comprehension check has several.", "answer.attempt"
        ),
        Column(
            "text", "text", "The text typed, or the options chosen, with | between them. Empty if skipped."
        ),
        Column(
            "number", "number", "The number given, or the chosen option's place from 1, before reversing."
        ),
        Column("scale", "text", "The scale that it belongs to.", "item.scale"),
        Column("is_reversed", "boolean", "Whether score is mirrored.", "item.reverse"),
        Column(
            "score", "number", "For Likert, number and slider items: number, after reversing.", "answer.score"
        ),
        Column(
            "is_correct", "boolean", "Empty unless the question has a correct answer.", "answer.is_correct"
        ),
        Column("at", "time", "When the page was handed in.", "answer.created_at"),
        Column("place", "integer", "Where the question stood on its page, from 1.", "answer.place"),
        Column(
            "option_order",
            "json",
            "If the options were shuffled, their numbers in the order shown.",
            "answer.option_order",
        ),
    ]


def _rows(batch: Batch) -> Iterator[Row]:
    for participant in batch.participants:
        items = {(step.name, item.name): item for step in participant.design.steps for item in step.items}
        visits = batch.visits[participant.pk]
        for visit in visits.values():
            its_round = None if visit.round_position is None else visits.get(visit.round_position)
            for answer in batch.answers[visit.pk]:
                yield Row(participant, Given(answer, items[visit.step, answer.item], its_round), visit)


ANSWERS = Table("answers", "One try at one question that a participant was shown.", _columns, _rows)
