"""Builds whole bids from the rival's last offer, and says what an offer is worth."""

from collections.abc import Callable
from random import Random

from odrl.bargaining.beliefs import Belief, BetaBelief, LabelBelief
from odrl.bargaining.concession import (
    Positions,
    at_our_limit,
    label_term,
    ordered_term,
    rivals_best,
    rivals_best_labels,
    unasked_labels,
)
from odrl.bargaining.issues import (
    Issue,
    Terms,
    are_comparable,
    direction,
    edited,
    rules_of,
    terms_of,
    with_terms,
)
from odrl.bargaining.parameters import Parameters
from odrl.bargaining.repair import Guard
from odrl.bargaining.stance import Stance
from odrl.bargaining.steps import jaccard, measure
from odrl.policies.model import Constraint, Policy
from odrl.policies.values import labels, position, quantity


class Bidder:
    def __init__(self, stance: Stance, guard: Guard, parameters: Parameters) -> None:
        self.stance, self.guard, self.parameters = stance, guard, parameters
        self.beliefs: dict[str, Belief] = {}
        self._names: dict[Issue, str] = {}
        self._knows_what_is_better = stance.role is not None and guard.limits[0].reading == "strict"

    def anchors(self, last_bid: Policy) -> Terms:
        """Where we started on each issue. On one that the rival raised, that is our last bid."""
        return terms_of(last_bid, self.stance.terms) | self.stance.terms

    def learn(self, offer: Policy, anchors: Terms) -> None:
        for issue, term in terms_of(offer, self.stance.terms).items():
            anchor = anchors.get(issue)
            if anchor is None or not are_comparable(anchor, term):
                continue
            belief = self._belief(issue, anchor, term)
            if isinstance(belief, BetaBelief):
                belief.update(anchor.values[0], term.values[0], self.parameters.lr)
            else:
                belief.update(labels(term), self.parameters.lr)

    def discoveries(self) -> int:
        """How many labels either side has tried so far."""
        return sum(len(b.counts) + len(b.probes) for b in self.beliefs.values() if isinstance(b, LabelBelief))

    def bid(self, offer: Policy, anchors: Terms, concession: float, rng: Random) -> Policy | None:
        """A lawful bid, `concession` of the way from our opening to what the rival asks."""
        frame, contested = self._contested(offer, anchors)
        if frame is None:
            return None
        terms = terms_of(frame, self.stance.terms)
        for issue, at in contested.items():
            if at.opening == at.offered == at.lawful:
                continue
            belief = self._belief(issue, at.opening, at.lawful)
            if isinstance(belief, LabelBelief):
                terms[issue] = label_term(at, belief, concession, self.parameters)
            elif not self._is_better(issue, at.lawful, at.opening):
                terms[issue] = ordered_term(at, belief, concession, rng)
        return self.guard.repair(with_terms(frame, terms))

    def matching(self, offer: Policy, anchors: Terms, last_bid: Policy, margin: float) -> Policy | None:
        """The cheapest step from our last bid that we believe the rival likes as well as its own offer.

        It starts from the rival's best, and takes back first what wins the rival least for its cost to us.
        """
        if (best := self.rivals_best(offer, anchors)) is None:
            return None
        terms, standing = terms_of(best, self.stance.terms), terms_of(last_bid, self.stance.terms)
        worth, asked, held = (
            self._worth_to_rival(each, anchors)
            for each in (terms, terms_of(offer, self.stance.terms), standing)
        )
        spare = sum(worth.values()) - sum(asked.values()) - margin * len(worth)
        if spare < 0 or not worth:
            return None
        costs, held_costs = (self.distances(anchors, each, anchors) for each in (terms, standing))
        wins = {issue: worth[issue] - held[issue] for issue in worth if issue in held}
        savings = {issue: costs[issue] - held_costs[issue] for issue in wins}
        for issue in sorted(wins, key=lambda issue: (round(wins[issue] - savings[issue], 6), -wins[issue])):
            if savings[issue] > 0 and wins[issue] <= spare:
                terms[issue] = standing[issue]
                spare -= wins[issue]
        return self.guard.repair(with_terms(best, terms))

    def _worth_to_rival(self, terms: Terms, anchors: Terms) -> dict[Issue, float]:
        """How near each term comes to what the rival is believed to want, from 0 to 1."""
        worth = {}
        for issue, term in terms.items():
            if (anchor := anchors.get(issue)) is None or not are_comparable(anchor, term):
                continue
            belief = self._belief(issue, anchor, term)
            if isinstance(belief, BetaBelief):
                worth[issue] = 1 - belief.distance(term.values[0], belief.farthest, anchor.values[0])
            else:
                worth[issue] = jaccard(labels(term), belief.wanted())
        return worth

    def rivals_best(self, offer: Policy, anchors: Terms) -> Policy | None:
        """The lawful offer that we believe the rival likes best."""
        return self._last_offer(offer, anchors, rivals_best, self._best_labels)

    def at_our_limits(self, offer: Policy, anchors: Terms) -> Policy | None:
        """All that we may give, even unasked, to make up for what we may not."""
        return self._last_offer(offer, anchors, at_our_limit, self._best_labels)

    def against_belief(self, offer: Policy, anchors: Terms) -> Policy | None:
        """For a rival that asks for next to nothing and still refuses: its offers do not show its wishes."""
        _, contested = self._contested(offer, anchors)
        beliefs = ((at, self._belief(issue, at.opening, at.lawful)) for issue, at in contested.items())
        modest = [
            rivals_best(at, belief) != at_our_limit(at, belief)
            for at, belief in beliefs
            if isinstance(belief, BetaBelief)
        ]
        if not modest or not all(modest):
            return None
        return self._last_offer(offer, anchors, at_our_limit, unasked_labels)

    def _best_labels(self, at: Positions, belief: LabelBelief) -> Constraint:
        return rivals_best_labels(at, belief, self.parameters.max_set_k)

    def _last_offer(
        self,
        offer: Policy,
        anchors: Terms,
        ordered: Callable[[Positions, BetaBelief], Constraint],
        labelled: Callable[[Positions, LabelBelief], Constraint],
    ) -> Policy | None:
        frame, contested = self._contested(offer, anchors)
        if frame is None:
            return None
        terms = terms_of(frame, self.stance.terms)
        for issue, at in contested.items():
            belief = self._belief(issue, at.opening, at.lawful)
            terms[issue] = ordered(at, belief) if isinstance(belief, BetaBelief) else labelled(at, belief)
        return self.guard.repair(with_terms(frame, terms))

    def settled_only(self, offer: Policy) -> Policy | None:
        """The offer with only those permissions that need no repair, if there are some of each sort."""
        repaired = self.guard.repair(offer)
        if repaired is None:
            return None
        offered = rules_of(offer)
        settled = {
            key: offered.get(key) == rule
            for key, rule in rules_of(repaired).items()
            if key.kind == "permission"
        }
        if len(set(settled.values())) < 2:
            return None
        partial = edited(repaired, lambda key, rule: rule if settled.get(key, True) else None)
        return partial if self.guard.allows(partial) else None

    def cost(self, offer: Policy, anchors: Terms) -> float:
        """The sum of an offer's distances from our opening, each from 0 to 1. A rule left out costs 1."""
        offered = terms_of(offer, self.stance.terms)
        distances = self.distances(anchors, offered, anchors)
        gains = (
            issue
            for issue in anchors.keys() & offered
            if self._is_better(issue, offered[issue], anchors[issue])
        )
        for issue in gains:
            distances[issue] = 0.0
        return sum(distances.values()) + len(self.stance.rules.keys() - rules_of(offer).keys())

    def distances(self, ours: Terms, theirs: Terms, anchors: Terms) -> dict[Issue, float]:
        found = {}
        for issue in ours | theirs:
            one, other = ours.get(issue), theirs.get(issue)
            if one is None or other is None or not are_comparable(one, other):
                found[issue] = 1.0
            elif isinstance(belief := self._belief(issue, one, other), LabelBelief):
                found[issue] = 1 - jaccard(labels(one), labels(other))
            else:
                anchor = anchors[issue] if issue in anchors and position(anchors[issue]) else one
                found[issue] = belief.distance(one.values[0], other.values[0], anchor.values[0])
        return found

    def _contested(self, offer: Policy, anchors: Terms) -> tuple[Policy | None, dict[Issue, Positions]]:
        """The rival's offer made whole and lawful, and where each side stands on its issues."""
        whole = self.stance.completed(offer)
        frame = self.guard.repair(whole)
        if frame is None:
            return None, {}
        offered = terms_of(whole, self.stance.terms)
        contested = {}
        for issue, lawful in terms_of(frame, self.stance.terms).items():
            anchor, asked = anchors.get(issue), offered.get(issue, lawful)
            if anchor and are_comparable(anchor, lawful):
                contested[issue] = Positions(
                    anchor, asked, lawful, self.guard.bounds(issue.rule, issue.operand)
                )
        return frame, contested

    def _belief(self, issue: Issue, ours: Constraint, theirs: Constraint) -> Belief:
        """The belief on an issue. It starts afresh if the terms are no longer of its sort."""
        name = self._names.get(issue) or self._names.setdefault(issue, str(issue))
        belief = self.beliefs.get(name)
        if (here := position(ours)) and position(theirs):
            known = isinstance(belief, BetaBelief) and quantity(belief.farthest)
            if not known or known.scale != here.scale:
                belief = BetaBelief(theirs.values[0])
        elif not isinstance(belief, LabelBelief):
            belief = LabelBelief()
        assert belief is not None
        self.beliefs[name] = belief
        return belief

    def _is_better(self, issue: Issue, term: Constraint, opening: Constraint) -> bool:
        """Whether a bound gives our role more than we opened with."""
        if not (self._knows_what_is_better and position(term) and are_comparable(term, opening)):
            return False
        if not direction(term) or direction(term) != direction(opening):
            return False
        widening = (measure(term.values[0]).amount - measure(opening.values[0]).amount) * direction(term)
        likes_it_wide = (self.stance.role == "assignee") != (issue.rule.kind == "prohibition")
        return widening > 0 if likes_it_wide else widening < 0
