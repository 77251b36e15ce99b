from collections.abc import Iterator

from studies.exports.selection import Batch, Selection
from studies.exports.tables import Column, Row, Table
from studies.lobby.models import Ticket
from studies.lobby.options import LobbyOptions


def _agents(ticket: Ticket) -> int | None:
    return LobbyOptions(**ticket.lobby.step.options).size - ticket.group.people if ticket.group else None


COLUMNS = [
    Column("step", "text", "The lobby's step.", "lobby.step_name"),
    Column("status", "text", f"One of: {', '.join(Ticket.Status.values)}."),
    Column("joined_at", "time", "When they said that they were ready."),
    Column("ended_at", "time", "When the wait ended."),
    Column("seconds_waited", "number", "From joined_at until they were last connected in the lobby."),
    Column("pay_cents", "integer", "What they are owed for a wait that found no group."),
    Column("group", "integer", "Their group. Its members' results are not independent.", "group_id"),
    Column("seat", "integer", "Their seat in it, from 0, which decides their role."),
    Column("agents", "integer", "Seats that agents filled because too few people came.", _agents),
    Column("dropped_at", "time", "When they left the group, or it went on without them."),
]


def _columns(selection: Selection) -> list[Column]:
    name = Column("name", "text", "The name that they gave their instructor.")
    return [*COLUMNS, name] if selection.include_ids else COLUMNS


def _rows(batch: Batch) -> Iterator[Row]:
    people = {participant.pk: participant for participant in batch.participants}
    tickets = Ticket.objects.filter(participant__in=people).select_related("lobby", "group")
    for ticket in tickets.order_by("participant", "pk"):
        ticket.lobby.version = people[ticket.participant_id].version
        yield Row(people[ticket.participant_id], ticket)


LOBBY = Table("lobby", "One participant's wait in one lobby, and their group.", _columns, _rows)
