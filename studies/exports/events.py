from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from negotiation.decisions import Actor
from studies.exports.selection import Batch, Selection
from studies.exports.tables import ROUND, SESSION, Column, Row, RowColumn, Table
from studies.models import Act, Participant, Visit

STUDY_COMPONENT = "Study"


class Event(NamedTuple):
    at: datetime
    component: str
    actor: str
    kind: str
    value: dict[str, Any]
    moves_made: int | None = None


COLUMNS = [
    RowColumn(
        "step", "text", "The step that the participant was at.", lambda row: row.visit and row.visit.step
    ),
    SESSION,
    ROUND,
    Column("at", "time", "When it happened."),
    Column("component", "text", "Study, a part of the desk, or SupportAgent for all that the assistant did."),
    Column("actor", "text", f"Who did it: {', '.join(Actor.values)}."),
    Column("kind", "text", "What happened, such as step_started, draft_edited or messaged."),
    Column("moves_made", "integer", "At the desk, how many moves the session had by then."),
    Column("value", "json", "The details, which depend on the kind."),
]


def _act_event(act: Act) -> Event:
    by = {"researcher": act.researcher.username} if act.researcher else {}
    return Event(act.created_at, STUDY_COMPONENT, Actor.RESEARCHER, act.kind, act.value | by)


def _progress(participant: Participant, visits: dict[int, Visit]) -> Iterator[Row]:
    for visit in visits.values():
        for kind, at in [("step_started", visit.started_at), ("step_finished", visit.finished_at)]:
            if at:
                yield Row(participant, Event(at, STUDY_COMPONENT, Actor.PERSON, kind, {}), visit)
    if participant.left_at:
        event = Event(
            participant.left_at, STUDY_COMPONENT, Actor.SYSTEM, "left", {"way_out": participant.exit_status}
        )
        yield Row(participant, event, visits.get(participant.position))


def _rows(batch: Batch) -> Iterator[Row]:
    rows: dict[int | None, list[Row]] = defaultdict(list)
    for participant in batch.participants:
        rows[participant.pk] += _progress(participant, batch.visits[participant.pk])
    for each in batch.rounds:
        for did in batch.activities[each.session.pk]:
            if did.role in (None, each.seat.role):
                event = Event(did.created_at, did.component, did.actor, did.kind, did.value, did.moves_made)
                rows[each.visit.participant_id].append(Row(each.visit.participant, event, each.visit))
    people = {participant.pk: participant for participant in batch.participants}
    for act in Act.objects.filter(participant__in=people).select_related("researcher"):
        participant = people[act.participant_id or 0]
        visit = None if act.position is None else batch.visits[participant.pk].get(act.position)
        rows[participant.pk].append(Row(participant, _act_event(act), visit))
    for own in rows.values():
        yield from sorted(own, key=lambda row: row.subject.at)


def _study_rows(selection: Selection) -> Iterator[Row]:
    acts = selection.study.acts.filter(participant=None).select_related("researcher")
    for act in acts if selection.include_test else acts.exclude(kind="piloted"):
        yield Row(None, _act_event(act), version=selection.versions.get(act.version_id or 0))


EVENTS = Table(
    "events",
    "Anything else that a participant, their assistant or a researcher did.",
    lambda _: COLUMNS,
    _rows,
    _study_rows,
)
