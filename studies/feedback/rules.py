"""Feedback that needs no model. The same round always gets the same words."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from negotiation.decisions import MoveKind
from negotiation.knowledge import COMPARISON
from negotiation.models import Move, Session
from negotiation.points import POINTS_PER_UTILITY
from parley.welfare import TOLERANCE
from studies.feedback.review import PlayedRound, Review

# Of the room that was left above the walk-away point.
LARGE_CONCESSION = 0.5
QUESTION_MARKS = "?？؟"


class Mark(NamedTuple):
    """A figure of the person's, as a utility and as they would say it."""

    worth: float
    words: str

    def is_above(self, worth: float) -> bool:
        return self.worth > worth + TOLERANCE


def review_by_rules(played: PlayedRound) -> Review:
    rules = _Rules(played)
    comments = {move.number: " ".join(rules.on_move(move)) for move in played.moves if played.is_own(move)}
    return Review(
        "\n\n".join(rules.on_the_whole()), {number: text for number, text in comments.items() if text}
    )


class _Rules:
    def __init__(self, played: PlayedRound) -> None:
        self.played, self.view = played, played.view
        self.own = [move for move in played.moves if played.is_own(move)]
        self.offers = [move for move in self.own if move.kind == MoveKind.OFFER]
        self.questions = [move for move in self.own if any(mark in move.message for mark in QUESTION_MARKS)]
        # A desk that hid its figures must not have them told afterwards.
        self.has_figures = self.view.facts >= COMPARISON
        self.no_deal = Mark(
            self.view.role.reserved_value, self.view.scale.words(self.view.role.reserved_value)
        )
        self.planned_floor, self.target, self.opening = map(self._planned, ("walk_away", "target", "opening"))
        self.floor = self.planned_floor or self.no_deal

    def _planned(self, name: str) -> Mark | None:
        """A number question of that name: a price where that is the one issue, and otherwise points."""
        answer = self.played.visit.answers.filter(item=name).first()
        if answer is None or not isinstance(answer.value, int | float):
            return None
        issue = self.view.issues[0]
        if len(self.view.issues) == 1 and issue.span:
            return Mark(
                self.view.utility({issue.name: issue.span.near(answer.value)}), issue.span.words(answer.value)
            )
        return Mark(
            answer.value / POINTS_PER_UTILITY, self.view.scale.words(answer.value / POINTS_PER_UTILITY)
        )

    def _worth(self, move: Move) -> float:
        return self.view.utility(move.offer or {})

    def _their_offers(self, before: Move) -> list[Move]:
        earlier = (move for move in self.played.moves if move.number < before.number)
        return [move for move in earlier if move.kind == MoveKind.OFFER and not self.played.is_own(move)]

    def on_move(self, move: Move) -> Iterator[str]:
        if self.has_figures and move.kind == MoveKind.OFFER:
            yield from self._on_opening(move) if move is self.offers[0] else self._on_later_offer(move)
        is_signed = move.offer and move.kind != MoveKind.REJECT
        if self.has_figures and is_signed and self.floor.is_above(self._worth(move)):
            yield _("This is worse for you than your walk-away point of %s.") % self.floor.words
        if move.kind == MoveKind.ACCEPT and not self.offers:
            yield _("You accepted without a counter-offer. A first offer is seldom the other side's limit.")
        if self.has_figures and move.kind == MoveKind.END and self._their_offers(move):
            if self.no_deal.is_above(self._worth(self._their_offers(move)[-1])):
                yield _("Their last offer was worse for you than no deal, so you were right not to take it.")
            else:
                yield _("Their last offer was at least as good for you as no deal.")
        if move in self.questions[:1]:
            yield _("Good: a question is how you learn what the other side needs.")

    def _on_opening(self, move: Move) -> Iterator[str]:
        if self.opening and self.opening.is_above(self._worth(move)):
            yield _("You had planned to open with %s, but gave way in advance.") % self.opening.words
        if self.target and self._worth(move) > self.target.worth + TOLERANCE:
            yield _("Good: this opening leaves you room to give way and still reach your target.")
        elif self.target:
            yield (
                _("This opening leaves no room above your target of %s. Open beyond it.") % self.target.words
            )
        if not any(each.message for each in self.own if each.number <= move.number):
            yield _("You gave no reason. An offer with a reason is harder to brush aside.")

    def _on_later_offer(self, move: Move) -> Iterator[str]:
        last = self.offers[self.offers.index(move) - 1]
        given, room = self._worth(last) - self._worth(move), self._worth(last) - self.floor.worth
        if given <= TOLERANCE:
            return
        theirs = self._their_offers(move)
        is_unanswered = not theirs or theirs[-1].number < last.number
        if is_unanswered or (
            len(theirs) > 1 and self._worth(theirs[-1]) <= self._worth(theirs[-2]) + TOLERANCE
        ):
            yield _("You gave way although they had not. Ask for something in return.")
        elif given > LARGE_CONCESSION * room > 0:
            yield _(
                "This gave up over half of your remaining room in one step. Smaller steps signal a limit."
            )
        elif not self.floor.is_above(self._worth(move)):
            yield _("Good: a measured step, which keeps some room.")

    def on_the_whole(self) -> Iterator[str]:
        if self.has_figures:
            yield self._on_result()
            yield from self._on_plan()
        if not self.questions:
            yield _("You asked no questions. Next time, ask what matters to the other side, and why.")
        else:
            yield _("You asked questions. Keep doing that, and use the answers in your offers.")

    def _on_result(self) -> str:
        session = self.view.seat.session
        if session.status != Session.Status.AGREED or not session.offer:
            return _("There was no deal, which leaves you with %s.") % self.no_deal.words
        worth = self.view.utility(session.offer)
        result = _("Your deal is worth %s to you.") % self.view.scale.words(worth)
        if self.no_deal.is_above(worth):
            return f"{result} {_('That is less than no deal would have given you.')}"
        if self.target and self.target.is_above(worth):
            return f"{result} {_('It falls short of your target of %s.') % self.target.words}"
        return f"{result} {_('You reached your target.')}" if self.target else result

    def _on_plan(self) -> Iterator[str]:
        floor, target = self.planned_floor, self.target
        if floor and self.no_deal.is_above(floor.worth):
            yield (
                _("Your walk-away point of %s was worse for you than no deal. Take it from your brief.")
                % floor.words
            )
        elif floor and floor.is_above(self.no_deal.worth):
            yield (
                _("Your walk-away point of %s was stricter than your brief, and could cost you a good deal.")
                % floor.words
            )
        elif floor:
            yield _("You set your walk-away point just where no deal becomes better. Well prepared.")
        if target and not target.is_above(self.floor.worth):
            yield _("Your target was no better than your walk-away point. Aim higher.")
