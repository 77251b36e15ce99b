from collections.abc import Iterator
from typing import NamedTuple

from negotiation.decisions import Actor, MoveKind
from negotiation.models import Move
from studies.exports.bargaining import Side, count_words, issue_columns
from studies.exports.selection import Batch, Round, Selection
from studies.exports.tables import ROUND, SESSION, Column, Row, Table


class Played(NamedTuple):
    round: Round
    move: Move
    # The mover's earlier offers, and the offer that stood.
    earlier: tuple[Move, ...]
    standing: Move | None

    @property
    def offer_number(self) -> int | None:
        return len(self.earlier) + 1 if self.move.kind == MoveKind.OFFER else None

    @property
    def concession(self) -> float | None:
        if not (self.offer_number and self.earlier):
            return None
        each = self.round
        mover = each.seat if self.move.role == each.seat.role else each.other_seat
        return Side(each, mover).concession(self.earlier[-1], self.move)

    @property
    def answers_move(self) -> int | None:
        is_answer = self.move.kind in (MoveKind.ACCEPT, MoveKind.REJECT)
        return self.standing.number if self.standing and is_answer else None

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
    Column(
        "offer",
        "json",
        "What was offered, accepted, rejected or entered: a value for each issue.",
        "move.offer",
    ),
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
    Column(
        "points",
        "number",
        "The offer's points for the participant.",
        lambda p: Side(p.round, p.round.seat).points_of(p.move.offer),
    ),
    Column(
        "partner_points",
        "number",
        "Its points for the other side.",
        lambda p: Side(p.round, p.round.other_seat).points_of(p.move.offer),
    ),
    Column("offer_number", "integer", "For an offer, which of its side's offers it is, from 1."),
    Column("concession", "number", "The points that its side gave up since its last offer."),
    Column("answers_move", "integer", "For an acceptance or a rejection, the move that made the offer."),
    Column(
        "words", "integer", "The message's words, as parted by spaces.", lambda p: count_words(p.move.message)
    ),
]


def _columns(selection: Selection) -> list[Column]:
    return [*COLUMNS, *issue_columns(selection, "offer", "In the offer", lambda p: (p.round, p.move.offer))]


def _rows(batch: Batch) -> Iterator[Row]:
    for each in batch.rounds:
        offers: dict[int | None, tuple[Move, ...]] = {}
        standing = None
        for move in each.moves:
            earlier = offers.get(move.role, ())
            yield Row(each.visit.participant, Played(each, move, earlier, standing), each.visit)
            if move.kind == MoveKind.OFFER:
                offers[move.role], standing = (*earlier, move), move


MOVES = Table("moves", "A move in a participant's negotiation, by either side.", _columns, _rows)
