"""The measures that papers on bargaining report, in the points that participants saw."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from django.utils.text import slugify

from negotiation.decisions import MoveKind
from negotiation.domains import domain_for
from negotiation.domains.base import Feature, Issue, Outcome
from negotiation.domains.native import share_of
from negotiation.models import Move, Seat
from negotiation.points import CURRENCY_SIGNS
from parley.numbers import read_amount
from studies.exports.selection import Round, Selection
from studies.exports.tables import Column, ColumnType


@dataclass(frozen=True)
class Side:
    round: Round
    seat: Seat

    @property
    def moves(self) -> list[Move]:
        return [move for move in self.round.moves if move.role == self.seat.role]

    @property
    def offers(self) -> list[Move]:
        return [move for move in self.moves if move.kind == MoveKind.OFFER]

    @property
    def first_offer(self) -> Outcome | None:
        return next((move.offer for move in self.offers), None)

    def points(self, utility: float | None) -> float | None:
        return None if utility is None else self.round.session.domain.scale.number(utility)

    def points_of(self, offer: Outcome | None) -> float | None:
        return self.points(self.round.session.domain.utility(self.seat.role, offer)) if offer else None

    def concession(self, earlier: Move, later: Move) -> float | None:
        utility = partial(self.round.session.domain.utility, self.seat.role)
        return self.points(utility(earlier.offer or {}) - utility(later.offer or {}))


def count_words(message: str) -> int:
    return len(message.split())


SIDE_MEASURES: list[tuple[str, ColumnType, str, Callable[[Side], Any]]] = [
    (
        "points",
        "number",
        "result as it was shown, after any discount",
        lambda s: s.points(s.seat.discounted_utility),
    ),
    ("no_deal_points", "number", "reserved value, in points", lambda s: s.points(s.seat.reserved_value)),
    ("first_offer", "json", "first offer", lambda s: s.first_offer),
    ("first_offer_points", "number", "own points from its first offer", lambda s: s.points_of(s.first_offer)),
    ("offers", "integer", "number of offers", lambda s: len(s.offers)),
    (
        "concession",
        "number",
        "own points from its first offer, less those from its last",
        lambda s: s.concession(s.offers[0], s.offers[-1]) if s.offers else None,
    ),
    ("messages", "integer", "moves that had words", lambda s: sum(bool(move.message) for move in s.moves)),
    (
        "words",
        "integer",
        "words, as parted by spaces",
        lambda s: sum(count_words(m.message) for m in s.moves),
    ),
]


def _for_side(measure: Callable[[Side], Any], is_own: bool, each: Round) -> Any:
    return measure(Side(each, each.seat if is_own else each.other_seat))


def round_columns(selection: Selection) -> Iterator[Column]:
    for name, kind, meaning, measure in SIDE_MEASURES:
        yield Column(name, kind, f"The participant's {meaning}.", partial(_for_side, measure, True))
        yield Column(
            f"partner_{name}", kind, f"The other side's {meaning}.", partial(_for_side, measure, False)
        )
    yield Column(
        "closed_by",
        "text",
        "For a deal, who accepted it or entered it last: participant or partner.",
        lambda o: o.ended_by if o.agreed else None,
    )
    yield from draw_columns(lambda o: o.session.setup.scenario.draw)
    for prefix, meaning, offer in [
        ("deal", "In the deal", lambda o: o.session.offer if o.agreed else None),
        ("first", "In the participant's first offer", lambda o: Side(o, o.seat).first_offer),
        ("partner_first", "In the other side's first offer", lambda o: Side(o, o.other_seat).first_offer),
    ]:
        yield from issue_columns(selection, prefix, meaning, lambda o, offer=offer: (o, offer(o)))  # type: ignore[misc]


def draw_columns(draw_of: Callable[[Any], Any]) -> list[Column]:
    return [
        Column(
            "drawn_row",
            "integer",
            "Which of the pool's rows was drawn, from 1.",
            lambda s: getattr(draw_of(s), "row", None),
        ),
        Column(
            "drawn", "json", "The values drawn from the pool.", lambda s: getattr(draw_of(s), "values", None)
        ),
    ]


def issue_columns(
    selection: Selection, prefix: str, meaning: str, read: Callable[[Any], tuple[Round, Outcome | None]]
) -> Iterator[Column]:
    """One for each issue of any scenario. Two underscores keep an issue's name from meeting a column's."""
    kinds: dict[str, set[ColumnType]] = {}
    for version in selection.versions.values():
        for domain in map(domain_for, version.design.materials.scenario.values()):
            for issue in domain.issues if Feature.TABLE in domain.features else ():
                kinds.setdefault(issue.name, set()).add(_kind_of(issue))
    taken: list[str] = []
    for name, found in kinds.items():
        stem = slugify(name, allow_unicode=True).replace("-", "_")[:40] or "issue"
        taken.append(stem)
        kind: ColumnType = next(iter(found)) if len(found) == 1 else "text" if "text" in found else "number"
        note = " It is how many the participant gets." if kind == "integer" else ""
        column = f"{prefix}__{stem}" + (f"__{taken.count(stem)}" if taken.count(stem) > 1 else "")
        yield Column(
            column, kind, f'{meaning}, the value of "{name}".{note}', partial(_value, read, name, kind)
        )


def _kind_of(issue: Issue) -> ColumnType:
    if issue.count:
        return "integer"
    is_numeric = issue.span or all(_number(label) is not None for label in issue.values)
    return "number" if is_numeric else "text"


@lru_cache(maxsize=4096)
def _number(label: str) -> float | None:
    with suppress(ValueError):
        # A code such as 010 is no number.
        return None if re.match(r"0\d", label) else read_amount(label.strip(CURRENCY_SIGNS))
    return None


def _value(
    read: Callable[[Any], tuple[Round, Outcome | None]], name: str, kind: ColumnType, subject: Any
) -> Any:
    each, offer = read(subject)
    if not offer or name not in offer:
        return None
    issue = next(issue for issue in each.session.domain.issues if issue.name == name)
    if issue.count:
        return share_of(each.seat.role, issue, offer[name])
    return offer[name] if kind == "text" or issue.span else _number(offer[name])
