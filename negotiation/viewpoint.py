"""A session as one seat may know it. Tools and prompts are built on this, so they cannot leak."""

from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from django.utils import timezone

from negotiation.decisions import MoveKind
from negotiation.domains.base import IssueTable, Outcome
from negotiation.models import Move, Seat

RECENT_MOVES = 14
EXAMPLE_BANDS = 5


class PastOffer(NamedTuple):
    number: int
    is_mine: bool
    offer: Outcome
    terms: list[tuple[str, str]]
    utility: float


class Viewpoint:
    def __init__(self, seat: Seat) -> None:
        self.seat = seat
        self._domain = seat.session.domain
        scenario = seat.session.setup.scenario
        self.story = scenario.story
        self.role = scenario.roles[seat.role]
        self.partner_name = scenario.roles[1 - seat.role].name
        self.discount = scenario.discount(seat.role)
        self.issues = self._domain.issues
        self.describe = self._domain.describe
        self.describe_value = self._domain.describe_value
        self.utility_range = self._domain.utility_range(seat.role)
        self.hard_limits = self._domain.hard_limits(seat.role)
        self.table: list[IssueTable] = list(self._domain.table(seat.role) or [])

    def utility(self, outcome: Outcome) -> float:
        return self._domain.utility(self.seat.role, outcome)

    def best_outcome(self) -> Outcome:
        return self._domain.best_outcome(self.seat.role)

    def sample(self, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
        return self._domain.sample(self.seat.role, low, high, count, rng)

    @cached_property
    def moves(self) -> list[Move]:
        return list(self.seat.session.moves.filter(number__lte=self.seat.session.move_count))

    @cached_property
    def trace(self) -> list[PastOffer]:
        return [
            PastOffer(
                move.number, move.role == self.seat.role, offer, self.describe(offer), self.utility(offer)
            )
            for move in self.moves
            if move.kind == MoveKind.OFFER and (offer := move.offer)
        ]

    def offers(self, *, mine: bool) -> list[Outcome]:
        return [row.offer for row in self.trace if row.is_mine == mine]

    @property
    def partner_offer(self) -> Outcome | None:
        """The offer that this seat could accept now."""
        return self.seat.session.offer if self.seat.has_turn else None

    def snapshot(self) -> dict[str, Any]:
        """The state for a model's prompt. Only `history` holds the partner's words."""
        session, offer, draft = self.seat.session, self.partner_offer, self.seat.draft_offer
        return {
            "scenario": session.title,
            "story": self.story,
            "my_role": self.role.name,
            "my_brief": self.role.brief,
            "partner_role": self.partner_name,
            "issues": [self._issue_snapshot(index) for index in range(len(self.issues))],
            "hard_limits": self.hard_limits,
            "reserved_value": self.role.reserved_value,
            "best_utility": _rounded(self.utility_range[1]),
            **({"example_offers": self._examples()} if self.hard_limits or not self.table else {}),
            "discount_factor": self.discount,
            "partner_offer": offer,
            "partner_offer_utility": _rounded(self.utility(offer)) if offer else None,
            "partner_offer_breaches": self._domain.breaches(self.seat.role, offer) if offer else [],
            "draft_offer": draft,
            "draft_offer_utility": _rounded(self.utility(draft)) if draft else None,
            "draft_message": self.seat.draft_message,
            "is_my_turn": self.seat.has_turn,
            "may_counter": session.may_offer,
            "step": session.move_count // 2,
            "n_steps": session.setup.n_steps,
            "relative_time": round(session.relative_time(session.move_count, timezone.now()), 3),
            "history": [
                {
                    "by": "me" if move.role == self.seat.role else "partner",
                    "offer": move.offer,
                    "message": move.message,
                }
                for move in self.moves[-RECENT_MOVES:]
                if move.role is not None
            ],
        }

    def _examples(self) -> list[dict[str, Any]]:
        """Lawful offers from the best down to the reserved value, for a reader with no table to go by."""
        floor, best = self.role.reserved_value, self.utility_range[1]
        rng = Random(f"{self.seat.session.setup.seed}:{self.seat.session.move_count}")
        edges = [best - (best - floor) * band / EXAMPLE_BANDS for band in range(EXAMPLE_BANDS + 1)]
        sampled = [offer for high, low in pairwise(edges) for offer in self.sample(low, high, 2, rng)]
        return [{"offer": o, "utility": _rounded(self.utility(o))} for o in [self.best_outcome(), *sampled]]

    def _issue_snapshot(self, index: int) -> dict[str, Any]:
        issue = self.issues[index]
        entry = {"name": issue.name, "description": issue.description, "values": list(issue.values)}
        if self.table:
            weight, scores = self.table[index]
            entry["my_utilities"] = [_rounded(weight * score) for score in scores]
        return entry


def _rounded(utility: float) -> float:
    return round(utility, 6)
