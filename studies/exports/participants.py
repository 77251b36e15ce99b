from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parley.llm.models import LLMCall
from studies.design.conditions import label_of
from studies.design.items import ItemKind
from studies.design.panels import names_in
from studies.exit_statuses import ExitStatus
from studies.exports.items import Answers, answers_of, item_columns
from studies.exports.llm_calls import SPEND_COLUMNS
from studies.exports.scales import scale_columns, scores_of
from studies.exports.selection import Batch, Selection
from studies.exports.tables import Column, Row, RowColumn, Table, factor_columns
from studies.models import Answer, Participant, Visit
from studies.steps.comprehension import Comprehension


@dataclass
class Person:
    participant: Participant
    visits: list[Visit]
    answers: list[Answer]
    calls: list[LLMCall]
    scales: dict[str, float]
    given: Answers
    flagged_rounds: int

    @property
    def seconds(self) -> float | None:
        start, end = self.participant.enrolled_at, self.participant.left_at
        return (end - start).total_seconds() if start and end else None

    @property
    def rounds_finished(self) -> int:
        return sum(
            bool(visit.round_number and visit.finished_at and visit.position == visit.round_position)
            for visit in self.visits
        )

    @property
    def check_tries(self) -> int | None:
        checks = {step.name for step in self.participant.design.steps if step.kind == Comprehension.name}
        return max((visit.attempts for visit in self.visits if visit.step in checks), default=None)

    @property
    def attention_failures(self) -> int:
        checks = (
            answer for answer in self.answers if answer.kind == ItemKind.ATTENTION and answer.attempt == 1
        )
        return sum(not answer.is_correct for answer in checks)


def people_in(batch: Batch) -> Iterator[Person]:
    flagged = Counter(each.visit.participant_id for each in batch.rounds if each.session.flags)
    for participant in batch.participants:
        visits = list(batch.visits[participant.pk].values())
        answers = [answer for visit in visits for answer in batch.answers[visit.pk]]
        scales, given = scores_of(batch, participant)[None], answers_of(batch, participant)[None]
        yield Person(
            participant, visits, answers, batch.calls[participant.pk], scales, given, flagged[participant.pk]
        )


def _unless_withdrawn(column: Column) -> Column:
    def read(row: Row) -> Any:
        return None if row.subject.participant.exit_status == ExitStatus.WITHDRAWN else column.value(row)

    return RowColumn(column.name, column.type, column.description, read, column.labels)


def _columns(selection: Selection) -> Iterator[Column]:
    if selection.include_ids:
        yield Column(
            "outside_id", "text", "Their id elsewhere, or their link's label.", "participant.outside_id"
        )
    yield Column(
        "source", "text", "How they came, such as public_link, personal_link or pilot.", "participant.source"
    )
    yield Column(
        "status",
        "text",
        f"under_way, or their way out: {', '.join(ExitStatus.values)}. A withdrawn row holds nothing else.",
        lambda person: person.participant.exit_status or "under_way",
    )
    yield from map(_unless_withdrawn, _erasable_columns(selection))


def _parameter_column(name: str) -> Column:
    meaning = f"The parameter {name} of the link by which they came."
    return Column(f"url_{name}", "text", meaning, lambda person: person.participant.parameters.get(name))


def _erasable_columns(selection: Selection) -> Iterator[Column]:
    yield from factor_columns(selection, with_within=False)
    yield from [
        Column(
            "order",
            "text",
            "The within-participant conditions in the order assigned, with > between them.",
            lambda person: " > ".join(map(label_of, person.participant.order)),
        ),
        Column("enrolled_at", "time", "When they enrolled.", "participant.enrolled_at"),
        Column("left_at", "time", "When they finished or left.", "participant.left_at"),
        Column("seconds", "number", "From enrolled_at to left_at."),
        Column(
            "last_step", "text", "The last step reached.", lambda p: p.visits[-1].step if p.visits else None
        ),
        Column("rounds_finished", "integer", "Counted rounds that they finished."),
        Column("check_tries", "integer", "The most tries that they used at one comprehension check."),
        Column("attention_failures", "integer", "Attention checks that they failed."),
        Column("flagged_rounds", "integer", "Their sessions with a fallback flag, practice included."),
        Column(
            "flags", "json", "Departures from the design outside sessions, with causes.", "participant.flags"
        ),
    ]
    yield from SPEND_COLUMNS
    kept = " ".join(version.design.rules.url_parameters.lower() for version in selection.versions.values())
    yield from map(_parameter_column, dict.fromkeys(names_in(kept)))
    yield from scale_columns(selection, each_round=False)
    yield from item_columns(selection, each_round=False)


PARTICIPANTS = Table(
    "participants",
    "A person who enrolled.",
    _columns,
    lambda batch: (Row(person.participant, person) for person in people_in(batch)),
)
