"""Who has done what in a session so far, and so what each side may do next."""

from dataclasses import dataclass, replace
from typing import Self

from negotiation.decisions import MoveKind
from negotiation.specs import MAX_STEPS, SessionSetup

MAX_MESSAGES = 1000

Pair = tuple[int, int]


@dataclass(frozen=True)
class Floor:
    """Pairs are by role. The move that ends a session does not change it."""

    # Whose offer stands, and the move that last put an offer on the table or took one off.
    proposer: int | None = None
    table_changed_at: int = 0
    offers: Pair = (0, 0)
    rejections: Pair = (0, 0)
    entries: Pair = (0, 0)
    last_moves: Pair = (0, 0)
    messages: int = 0

    @classmethod
    def alternating(cls, first_mover: int, offers: int) -> Self:
        """With turns, the number of offers says it all."""
        if not offers:
            return cls()
        proposer = (first_mover + offers - 1) % 2
        return cls(
            proposer,
            offers,
            offers=_with((offers // 2, offers // 2), first_mover, (offers + 1) // 2),
            last_moves=_with((offers - 1, offers - 1), proposer, offers),
        )

    def after(self, number: int, role: int, kind: str, message: str) -> Self:
        floor = replace(
            self, last_moves=_with(self.last_moves, role, number), messages=self.messages + bool(message)
        )
        match kind:
            case MoveKind.OFFER:
                return replace(floor, proposer=role, table_changed_at=number, offers=_more(self.offers, role))
            case MoveKind.REJECT:
                rejections = _more(self.rejections, role)
                return replace(floor, proposer=None, table_changed_at=number, rejections=rejections)
            case MoveKind.ENTER:
                return replace(floor, entries=_more(self.entries, role))
        return floor

    def awaits(self, setup: SessionSetup, role: int) -> bool:
        """Whether the next word is this role's. In free talk, the other side need not wait for it."""
        if any(self.entries):
            return not self.entries[role]
        # Whoever writes the last message that a deal needed has yet to answer the offer.
        if self.proposer is not None and self.messages == setup.least_messages > 0:
            return role != self.proposer
        return (
            self.last_moves[role] < self.last_moves[1 - role]
            if any(self.last_moves)
            else role == setup.first_mover
        )

    def may_offer(self, setup: SessionSetup, role: int) -> bool:
        return self.offers[role] < (setup.n_steps or MAX_STEPS) and not any(self.entries)

    def messages_due(self, setup: SessionSetup) -> int:
        return max(0, setup.least_messages - self.messages) if setup.is_free_talk else 0

    def kinds_for(self, setup: SessionSetup, role: int) -> list[MoveKind]:
        """The moves that the role may make now."""
        if not (setup.is_free_talk or self.awaits(setup, role)):
            return []
        is_offered, may_close = self.proposer == 1 - role, not self.messages_due(setup)
        allowed = {
            MoveKind.OFFER: self.may_offer(setup, role),
            MoveKind.ACCEPT: is_offered and may_close and not setup.closes_in_private,
            MoveKind.REJECT: is_offered and setup.is_free_talk and not any(self.entries),
            MoveKind.SAY: setup.is_free_talk and self.messages < MAX_MESSAGES,
            MoveKind.ENTER: setup.closes_in_private and may_close and not self.entries[role],
            MoveKind.END: True,
        }
        return [kind for kind, is_allowed in allowed.items() if is_allowed]


def _with(pair: Pair, role: int, value: int) -> Pair:
    return (pair[0], value) if role else (value, pair[1])


def _more(pair: Pair, role: int) -> Pair:
    return _with(pair, role, pair[role] + 1)
