"""Builds whole bids from the rival's last offer, and says what an offer is worth."""

from collections.abc import Callable
from random import Random

from odrl.bargaining.beliefs import Belief, BetaBelief, LabelBelief
from odrl.bargaining.concession import (
    Positions,
    label_term,
    ordered_term,
    rivals_best,
    rivals_best_labels,
    rivals_least,
    shared_labels,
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
from odrl.bargaining.pacing import Concession
from odrl.bargaining.parameters import Parameters
from odrl.bargaining.repair import Guard
from odrl.bargaining.stance import Stance
from odrl.bargaining.steps import between, jaccard, measure, with_value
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
            belief = self.belief(issue, anchor, term)
            if isinstance(belief, BetaBelief):
                belief.update(anchor.values[0], term.values[0], self.parameters.lr)
            else:
                belief.update(labels(term), self.parameters.lr)

    def discoveries(self) -> int:
        """How many labels either side has tried so far."""
        return sum(len(b.counts) + len(b.probes) for b in self.beliefs.values() if isinstance(b, LabelBelief))

    def bid(
        self, offer: Policy, anchors: Terms, concession: Concession, asked: float, rng: Random
    ) -> Policy | None:
        """A lawful bid. `asked` is the least that any of the rival's own offers was worth to it."""
        frame, contested = self.contested(offer, anchors)
        if frame is None:
            return None
        terms = terms_of(frame, self.stance.terms)
        contested = {
            issue: at for issue, at in contested.items() if not at.opening == at.offered == at.lawful
        }
        for issue, at in contested.items():
            terms[issue] = self._toward_need(issue, at, concession.needs, rng)
        if concession.wants:
            terms |= self._toward_wants(terms, contested, anchors, concession.wants, asked)
        return self.guard.repair(with_terms(frame, terms))

    def _toward_need(self, issue: Issue, at: Positions, share: float, rng: Random) -> Constraint:
        belief = self.belief(issue, at.opening, at.lawful)
        if isinstance(belief, LabelBelief):
            asks_more = not self._knows_what_is_better or self._likes_it_wide(issue) == (
                direction(at.opening) > 0
            )
            shared = shared_labels(at, belief, share, self.parameters, asks_more=asks_more)
            if shared is None and share >= 1:
                return self._best_labels(at, belief)
            return shared or label_term(at, belief, share, self.parameters)
        if self.is_better(issue, at.lawful, at.opening):
            return at.lawful
        return ordered_term(at, belief, rivals_least(at, belief), share, rng)

    def _toward_wants(
        self, terms: Terms, contested: dict[Issue, Positions], anchors: Terms, share: float, asked: float
    ) -> Terms:
        """The changes that take a bid `share` of the way to what the rival asks, cheapest first."""
        best = {}
        for issue, at in contested.items():
            belief = self.belief(issue, at.opening, at.lawful)
            if isinstance(belief, BetaBelief):
                best[issue] = rivals_best(at, belief)
            elif not labels(at.opening).isdisjoint(belief.counts):
                best[issue] = self._best_labels(at, belief)
        held, worth = self.worth_to_rival(terms, anchors), self.worth_to_rival(best, anchors)
        wins = {issue: won for issue in worth if issue in held and (won := worth[issue] - held[issue]) > 0}
        paid, price = (self.distances(anchors, each, anchors) for each in (terms, best))
        owed = share * min(sum(wins.values()), asked * len(held) - sum(held.values()))
        changes = {}
        for issue in sorted(wins, key=lambda issue: round((price[issue] - paid[issue]) / wins[issue], 6)):
            if owed <= 0:
                break
            changes[issue] = term = best[issue]
            if owed < wins[issue] and position(term) and position(terms[issue]):
                value = between(issue.operand, terms[issue].values[0], term.values[0], owed / wins[issue])
                changes[issue] = with_value(term, value)
            owed -= wins[issue]
        return changes

    def ask(self, offer: Policy, anchors: Terms) -> float:
        """What an offer is believed to be worth to the rival, from 0 to 1."""
        worth = self.worth_to_rival(terms_of(offer, self.stance.terms), anchors)
        return sum(worth.values()) / len(worth) if worth else 1.0

    def worth_to_rival(self, terms: Terms, anchors: Terms) -> dict[Issue, float]:
        """How near each term comes to what the rival is believed to want, from 0 to 1."""
        worth = {}
        for issue, term in terms.items():
            if (anchor := anchors.get(issue)) is None or not are_comparable(anchor, term):
                continue
            belief = self.belief(issue, anchor, term)
            if isinstance(belief, BetaBelief):
                worth[issue] = 1 - belief.distance(term.values[0], belief.farthest, anchor.values[0])
            else:
                worth[issue] = jaccard(labels(term), belief.wanted())
        return worth

    def _best_labels(self, at: Positions, belief: LabelBelief) -> Constraint:
        return rivals_best_labels(at, belief, self.parameters.max_set_k)

    def last_offer(
        self,
        offer: Policy,
        anchors: Terms,
        ordered: Callable[[Positions, BetaBelief], Constraint] = rivals_best,
        labelled: Callable[[Positions, LabelBelief], Constraint] | None = None,
    ) -> Policy | None:
        """By default, the lawful offer that we believe the rival likes best."""
        labelled = labelled or self._best_labels
        frame, contested = self.contested(offer, anchors)
        if frame is None:
            return None
        terms = terms_of(frame, self.stance.terms)
        for issue, at in contested.items():
            belief = self.belief(issue, at.opening, at.lawful)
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
            if self.is_better(issue, offered[issue], anchors[issue])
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
            elif isinstance(belief := self.belief(issue, one, other), LabelBelief):
                found[issue] = 1 - jaccard(labels(one), labels(other))
            else:
                anchor = anchors[issue] if issue in anchors and position(anchors[issue]) else one
                found[issue] = belief.distance(one.values[0], other.values[0], anchor.values[0])
        return found

    def contested(self, offer: Policy, anchors: Terms) -> tuple[Policy | None, dict[Issue, Positions]]:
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

    def belief(self, issue: Issue, ours: Constraint, theirs: Constraint) -> Belief:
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

    def is_better(self, issue: Issue, term: Constraint, opening: Constraint) -> bool:
        """Whether a bound gives our role more than we opened with."""
        if not (self._knows_what_is_better and position(term) and are_comparable(term, opening)):
            return False
        if not direction(term) or direction(term) != direction(opening):
            return False
        widening = (measure(term.values[0]).amount - measure(opening.values[0]).amount) * direction(term)
        return widening > 0 if self._likes_it_wide(issue) else widening < 0

    def _likes_it_wide(self, issue: Issue) -> bool:
        return (self.stance.role == "assignee") != (issue.rule.kind == "prohibition")
