"""A session as one seat may know it. Tools and prompts are built on this, so they cannot leak."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from django.utils import timezone

from negotiation.decisions import MoveKind
from negotiation.domains.base import Issue, IssueTable, Outcome
from negotiation.knowledge import COMPARISON, TABLE, Fact
from negotiation.models import Move, Seat

RECENT_MOVES = 14
EXAMPLE_BANDS = 5


class PastOffer(NamedTuple):
    number: int
    is_mine: bool
    offer: Outcome
    terms: list[tuple[str, str]]
    utility: float | None


class IssueKnown(NamedTuple):
    """What is known of an issue, and None for what is not. A typed number has its two ends as `values`."""

    issue: Issue
    values: Sequence[Any]
    # From the worst value to the best, as a utility.
    stake: float | None
    # Each value from 0 for the worst to 1 for the best, and what it adds to the utility.
    ratings: list[float] | None
    gains: list[float] | None


class Viewpoint:
    """The person's, or that of an agent that holds the seat, unless it is the assistant's."""

    def __init__(self, seat: Seat, *, of_assistant: bool = False) -> None:
        self.seat = seat
        self.facts = seat.setup.told_to_assistant if of_assistant else seat.setup.shown
        self._domain = seat.session.domain
        scenario = seat.session.setup.scenario
        self.story = scenario.story
        self.role = scenario.roles[seat.role]
        self.partner_name = scenario.roles[1 - seat.role].name
        self.discount = scenario.discount(seat.role)
        self.issues = self._domain.issues
        self.scale = self._domain.scale
        self.describe = partial(self._domain.terms_for, seat.role)
        self.describe_value = partial(self._domain.describe_to, seat.role)
        briefs = [Fact.BRIEF in self.facts and self.role.brief.strip()]
        briefs += [self.role.assistant_brief.strip()] if of_assistant or seat.setup.partner else []
        self.brief = "\n\n".join(brief for brief in briefs if brief)
        self.reserved_value = self.role.reserved_value if Fact.RESERVED_VALUE in self.facts else None
        self.n_steps = seat.session.setup.n_steps if Fact.STEPS in self.facts else None
        self.knows_total = Fact.TOTAL in self.facts
        self.utility_range = self._domain.utility_range(seat.role)
        self.hard_limits = self._domain.hard_limits(seat.role)
        self.table: list[IssueTable] = (
            list(self._domain.table(seat.role) or []) if self.facts >= TABLE else []
        )

    def worth(self, outcome: Outcome | None) -> float | None:
        """`utility`, if the offer is whole and its total may be known."""
        return (
            self.utility(outcome) if self.knows_total and outcome and self._domain.is_whole(outcome) else None
        )

    @cached_property
    def known_issues(self) -> list[IssueKnown]:
        tables = self._domain.table(self.seat.role)
        if tables is None:
            return [IssueKnown(issue, issue.values, None, None, None) for issue in self.issues]
        return [self._known(issue, table) for issue, table in zip(self.issues, tables, strict=True)]

    def _known(self, issue: Issue, table: IssueTable) -> IssueKnown:
        places = [0, -1] if issue.span else range(len(issue.values))
        gains = [table.weight * table.scores[place] for place in places]
        worst, stake = min(gains), max(gains) - min(gains)
        return IssueKnown(
            issue,
            [issue.values[place] for place in places],
            stake if Fact.WEIGHTS in self.facts else None,
            [(gain - worst) / (stake or 1) for gain in gains] if Fact.VALUES in self.facts else None,
            gains if self.table else None,
        )

    def utility(self, outcome: Outcome) -> float:
        return self._domain.utility(self.seat.role, outcome)

    def best_outcome(self) -> Outcome:
        return self._domain.best_outcome(self.seat.role)

    def sample(self, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
        return self._domain.sample(self.seat.role, low, high, count, rng)

    @cached_property
    def moves(self) -> list[Move]:
        moves = list(self.seat.session.moves.filter(number__lte=self.seat.session.move_count))
        for move in moves:
            if move.kind == MoveKind.ENTER and move.role != self.seat.role and self.seat.session.is_running:
                move.offer = None
        return moves

    @cached_property
    def trace(self) -> list[PastOffer]:
        return [
            PastOffer(
                move.number, move.role == self.seat.role, offer, self.describe(offer), self.worth(offer)
            )
            for move in self.moves
            if move.kind == MoveKind.OFFER and (offer := move.offer)
        ]

    def offers(self, *, mine: bool) -> list[Outcome]:
        return [row.offer for row in self.trace if row.is_mine == mine]

    @property
    def partner_offer(self) -> Outcome | None:
        """The other side's offer, while it stands."""
        return self.seat.offer_to_answer

    def snapshot(self) -> dict[str, Any]:
        """The state for a model's prompt. Only `history` holds the partner's words."""
        session, offer, draft = self.seat.session, self.partner_offer, self.seat.draft_offer
        is_listed = self.table and not self.hard_limits and not any(issue.span for issue in self.issues)
        is_free = session.setup.is_free_talk
        return {
            "scenario": session.title,
            "story": self.story,
            "my_role": self.role.name,
            "my_brief": self.brief,
            "partner_role": self.partner_name,
            "issues": [_issue_snapshot(known) for known in self.known_issues],
            "hard_limits": self.hard_limits,
            "reserved_value": self.reserved_value,
            "best_utility": _rounded(self.utility_range[1]) if self.knows_total else None,
            **({"example_offers": self._examples()} if self.facts >= COMPARISON and not is_listed else {}),
            "discount_factor": self.discount,
            "partner_offer": offer,
            "partner_offer_utility": _rounded(self.worth(offer)),
            "partner_offer_breaches": self._domain.breaches(self.seat.role, offer) if offer else [],
            "draft_offer": draft,
            "draft_offer_utility": _rounded(self.worth(draft)),
            "draft_message": self.seat.draft_message,
            "is_my_turn": self.seat.has_turn,
            **({"possible_moves": [str(kind) for kind in self.seat.possible_moves]} if is_free else {}),
            **({"messages_due": session.floor.messages_due(session.setup)} if is_free else {}),
            "may_counter": self.seat.may_offer,
            "step": session.offers_made // 2,
            "n_steps": self.n_steps,
            "relative_time": round(session.relative_time(timezone.now()), 3),
            "history": [
                {
                    "by": "me" if move.role == self.seat.role else "partner",
                    **({"kind": move.kind} if is_free else {}),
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


def _issue_snapshot(known: IssueKnown) -> dict[str, Any]:
    issue = known.issue
    entry: dict[str, Any] = {
        "name": issue.name,
        "description": issue.description,
        "values": list(known.values),
    }
    if issue.span:
        entry["any_number"] = issue.span.model_dump()
    if known.gains:
        entry["my_utilities"] = list(map(_rounded, known.gains))
    elif known.ratings:
        entry["my_ratings"] = list(map(_rounded, known.ratings))
    elif known.stake is not None:
        entry["my_stake"] = _rounded(known.stake)
    return entry


def _rounded(utility: float | None) -> float | None:
    return None if utility is None else round(utility, 6)
