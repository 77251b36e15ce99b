from collections.abc import Iterator
from typing import NamedTuple

from negotiation.decisions import Actor, MoveKind
from negotiation.models import Move
from studies.exports.selection import Batch, Round
from studies.exports.tables import ROUND, SESSION, Column, Row, Table


class Played(NamedTuple):
    round: Round
    move: Move

    def utility_for(self, role: int) -> float | None:
        return self.round.session.domain.utility(role, self.move.offer) if self.move.offer else None


COLUMNS = [
    SESSION,
    ROUND,
    Column("move", "integer", "Its number in the session, from 1.", "move.number"),
    Column(
        "role", "integer", "The role that moved, 0 or 1. Empty for the clock or a researcher.", "move.role"
    ),
    Column(
        "is_own",
        "boolean",
        "Whether it came from the participant's seat.",
        lambda p: p.move.role == p.round.seat.role,
    ),
    Column("actor", "text", f"Who made it: {', '.join(Actor.values)}.", "move.actor"),
    Column("kind", "text", f"One of: {', '.join(MoveKind.values)}.", "move.kind"),
    Column("offer", "json", "What was offered or accepted: a value for each issue.", "move.offer"),
    Column(
        "utility",
        "number",
        "The offer's utility to the participant.",
        lambda p: p.utility_for(p.round.seat.role),
    ),
    Column(
        "partner_utility",
        "number",
        "Its utility to the other side.",
        lambda p: p.utility_for(1 - p.round.seat.role),
    ),
    Column("message", "text", "The message sent with it.", "move.message"),
    Column("at", "time", "When it was made.", "move.created_at"),
    Column(
        "response_ms",
        "integer",
        "Milliseconds since the last move, by the server's clock.",
        "move.response_ms",
    ),
    Column(
        "relative_time",
        "number",
        "The share of the steps or time gone, whichever is larger.",
        "move.relative_time",
    ),
]


def _rows(batch: Batch) -> Iterator[Row]:
    for each in batch.rounds:
        for move in each.moves:
            yield Row(each.visit.participant, Played(each, move), each.visit)


MOVES = Table("moves", "A move in a participant's negotiation, by either side.", lambda _: COLUMNS, _rows)
