"""Bambon as it bargains on desk scenarios of format 1. Studies rest on its moves, so they must stay."""

from random import Random

from odrl.bargaining.bambon import Bambon
from odrl.bargaining.beliefs import BetaBelief, LabelBelief
from odrl.bargaining.concession import (
    Positions,
    label_term,
    lawful_value,
    ordered_term,
    rivals_best,
    template_of,
)
from odrl.bargaining.issues import Terms, are_comparable, terms_of, with_terms
from odrl.bargaining.steps import measure, with_labels
from odrl.policies.model import Constraint, Policy
from odrl.policies.values import label, position

_ROUNDS_TO_CONCEDE = 10


class FirstBambon(Bambon):
    """It never withdraws at the desk, and hears of the deadline only in its last three turns."""

    def _in_our_form(self, offer: Policy) -> Policy:
        return offer

    def _in_rivals_form(self, bid: Policy, offer: Policy) -> Policy:
        return bid

    def _share_due(self, rounds_left: int | None) -> float:
        round_ = self._progress.round
        if rounds_left is None:
            return (round_ / max(1, min(_ROUNDS_TO_CONCEDE, self.parameters.max_rounds * 2 // 3))) ** 1.5
        elapsed = min(1, round_ / max(1, round_ + rounds_left - 2))
        return 0.5 * elapsed + 0.5 * elapsed**20

    def _next_bid(self, conformed: Policy, anchors: Terms, rounds_left: int | None) -> Policy:
        progress = self._progress
        standing = self._last_bid or self._stance.opening
        bid = None
        if rounds_left == 2:
            bid = self._against_belief(conformed, anchors) or self._matching(conformed, anchors, standing)
        if progress.concession >= 1:
            if rounds_left is not None and rounds_left <= 1 and progress.last_offers_made:
                is_last = rounds_left == 0 and progress.last_offers_made > 1
                settled = self._bidder.settled_only(conformed) if is_last else None
                bid = settled or self._bidder.last_offer(conformed, anchors, _at_our_limit)
            else:
                bid = bid or self._last_offer(conformed, anchors, progress.last_offers_made)
            progress.last_offers_made += 1
        return bid or self._step(conformed, anchors) or standing

    def _step(self, offer: Policy, anchors: Terms) -> Policy | None:
        bidder, concession = self._bidder, self._progress.concession
        rng = Random(f"{self.seed}/{self._progress.round}")
        frame, contested = bidder.contested(offer, anchors)
        if frame is None:
            return None
        terms = terms_of(frame, self._stance.terms)
        for issue, at in contested.items():
            if at.opening == at.offered == at.lawful:
                continue
            belief = bidder.belief(issue, at.opening, at.lawful)
            if isinstance(belief, LabelBelief):
                terms[issue] = label_term(at, belief, concession, self.parameters)
            elif not bidder.is_better(issue, at.lawful, at.opening):
                terms[issue] = ordered_term(at, belief, rivals_best(at, belief), concession, rng)
        return self._guard.repair(with_terms(frame, terms))

    def _matching(self, offer: Policy, anchors: Terms, last_bid: Policy) -> Policy | None:
        """The cheapest step from the last bid that the rival is believed to like as well as its own offer."""
        bidder, like = self._bidder, self._stance.terms
        if (best := bidder.last_offer(offer, anchors)) is None:
            return None
        terms, standing = terms_of(best, like), terms_of(last_bid, like)
        worth, asked, held = (
            bidder.worth_to_rival(each, anchors) for each in (terms, terms_of(offer, like), standing)
        )
        spare = sum(worth.values()) - sum(asked.values()) - 0.02 * len(worth)
        if spare < 0 or not worth:
            return None
        costs, held_costs = (bidder.distances(anchors, each, anchors) for each in (terms, standing))
        wins = {issue: worth[issue] - held[issue] for issue in worth if issue in held}
        savings = {issue: costs[issue] - held_costs[issue] for issue in wins}
        for issue in sorted(wins, key=lambda issue: (round(wins[issue] - savings[issue], 6), -wins[issue])):
            if savings[issue] > 0 and wins[issue] <= spare:
                terms[issue] = standing[issue]
                spare -= wins[issue]
        return self._guard.repair(with_terms(best, terms))

    def _against_belief(self, offer: Policy, anchors: Terms) -> Policy | None:
        """For a rival that asks for next to nothing and still refuses."""
        _, contested = self._bidder.contested(offer, anchors)
        beliefs = ((at, self._bidder.belief(issue, at.opening, at.lawful)) for issue, at in contested.items())
        modest = [
            rivals_best(at, belief) != _at_our_limit(at, belief)
            for at, belief in beliefs
            if isinstance(belief, BetaBelief)
        ]
        if not modest or not all(modest):
            return None
        return self._bidder.last_offer(offer, anchors, _at_our_limit, _unasked_labels)


def _at_our_limit(at: Positions, belief: BetaBelief) -> Constraint:
    """Our hard bound, if it lies the rival's way, even where the rival has asked for less."""
    best = rivals_best(at, belief)
    origin = measure(at.opening.values[0]).amount
    asked = measure(belief.farthest).amount - origin
    edges = [
        hard.values[0]
        for hard in at.bounds.hard_terms
        if (edge := position(hard)) and are_comparable(hard, best) and (edge.amount - origin) * asked >= 0
    ]
    if len(edges) != 1:
        return best
    return lawful_value(at, edges[0]) or best


def _unasked_labels(at: Positions, belief: LabelBelief) -> Constraint:
    unasked = [value for value in at.opening.values if belief.inclusion_probability(label(value)) < 0.5]
    return with_labels(template_of(at), unasked) if unasked else at.lawful
