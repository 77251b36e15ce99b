from collections.abc import Iterator
from dataclasses import dataclass

from studies.exports.selection import Batch
from studies.exports.tables import Column, Row, Table
from studies.pay.models import Bonus
from studies.prolific.models import Entry, Submission, state_of


@dataclass
class Payment:
    entry: Entry | None
    bonus: Bonus | None
    status: str | None


def _rows(batch: Batch) -> Iterator[Row]:
    people = batch.participants
    entries = {entry.participant_id: entry for entry in Entry.objects.filter(participant__in=people)}
    bonuses = Bonus.objects.filter(participant__in=people).select_related("item__batch")
    earned = {bonus.participant_id: bonus for bonus in bonuses}
    submissions = Submission.objects.filter(
        recruitment__study=batch.selection.study, key__in=[entry.key for entry in entries.values()]
    )
    statuses = dict(submissions.values_list("key", "status"))
    for person in people:
        entry, bonus = entries.get(person.pk), earned.get(person.pk)
        if entry or bonus:
            yield Row(person, Payment(entry, bonus, statuses.get(entry.key) if entry else None))


COLUMNS = [
    Column(
        "verification",
        "text",
        f"How their link from Prolific was checked: {', '.join(Entry.Check.values)}.",
        lambda p: p.entry and p.entry.verification,
    ),
    Column("prolific_status", "text", "Their submission's status, as last read from Prolific.", "status"),
    Column("bonus_cents", "integer", "Their bonus, in cents or pence.", lambda p: p.bonus and p.bonus.cents),
    Column("currency", "text", "The bonus's currency.", lambda p: p.bonus and p.bonus.currency),
    Column(
        "bonus_state",
        "text",
        "computed, quoted, confirmed, sending, accepted, unknown, listed or paid.",
        lambda p: p.bonus and str(state_of(p.bonus)),
    ),
    Column("paid_at", "time", "When it was seen or marked as paid.", lambda p: p.bonus and p.bonus.paid_at),
    Column(
        "working",
        "json",
        "Each round's points and cents (no points for a broken round), the draw, and any limit that applied.",
        lambda p: p.bonus and p.bonus.breakdown,
    ),
]

PAYMENTS = Table("payments", "A person who came from Prolific, or earned a bonus.", lambda _: COLUMNS, _rows)
