"""The term to propose on one issue, given how far we have conceded and what we believe of the rival."""

from itertools import combinations
from random import Random
from typing import NamedTuple

from odrl.bargaining.beliefs import BetaBelief, LabelBelief
from odrl.bargaining.bounds import Bounds
from odrl.bargaining.issues import are_comparable
from odrl.bargaining.parameters import Parameters
from odrl.bargaining.steps import between, gap, jaccard, measure, with_labels, with_value
from odrl.policies.model import Constraint, Value
from odrl.policies.values import label, labels, position

# How many labels, offered by the rival and not, are combined into candidate sets.
_MOST_SEEN, _MOST_UNSEEN = 6, 3
# The search for a label that neither side opened with takes rounds, so it starts early.
_PROBING_FROM = 0.15
_WASTE_ALLOWED = 0.1


class Positions(NamedTuple):
    opening: Constraint
    offered: Constraint
    """The rival's last term."""
    lawful: Constraint
    """The rival's last term, moved just inside our hard policy."""
    bounds: Bounds


def ordered_term(at: Positions, belief: BetaBelief, concession: float, rng: Random) -> Constraint:
    """Moves toward the rival's best lawful value: faster where it stands firm, never past what it asks."""
    firmness = belief.sample(rng)
    share = concession * (firmness + (1 - firmness) * concession)
    start, asked = at.opening.values[0], at.lawful.values[0]
    value = between(at.opening.operand, start, rivals_best(at, belief).values[0], share)
    origin, moved, needed = measure(start), measure(value), measure(asked)
    if (moved.amount - origin.amount) * (needed.amount - origin.amount) < 0:
        value = between(at.opening.operand, start, asked, share)
    elif gap(moved, origin) >= gap(needed, origin):
        return at.lawful
    return with_value(at.lawful, value)


def rivals_best(at: Positions, belief: BetaBelief) -> Constraint:
    """The rival's farthest demand, moved just inside our hard policy."""
    return _lawful_value(at, belief.farthest) or at.lawful


def _lawful_value(at: Positions, value: Value) -> Constraint | None:
    moved = at.bounds.nearest((with_value(at.lawful, value),))
    if (
        moved
        and len(moved) == 1
        and (moved[0].operator, moved[0].unit) == (at.lawful.operator, at.lawful.unit)
    ):
        return moved[0]
    return None


def at_our_limit(at: Positions, belief: BetaBelief) -> Constraint:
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
    return _lawful_value(at, edges[0]) or best


def label_term(at: Positions, belief: LabelBelief, concession: float, parameters: Parameters) -> Constraint:
    """Scores each label by blending our own wish with the belief that the rival wants it."""
    own, offered = labels(at.opening), labels(at.offered)
    if own == offered or concession >= 1:
        return at.lawful
    known = {label(value): value for term in (at.opening, at.offered, at.lawful) for value in term.values}
    single = _takes_one_label(at)
    if concession >= _PROBING_FROM and _has_no_common_ground(at, belief):
        return rivals_best_labels(at, belief, parameters.max_set_k)
    scores = {}
    for name in known:
        wish = belief.choice_probability(name, len(known)) if single else belief.inclusion_probability(name)
        scores[name] = (1 - concession) * (name in own) + concession * wish
    if single:
        likeliest = max(known, key=lambda name: (name not in own, scores[name]))
        switches = scores[likeliest] >= parameters.tau_out or scores[min(own)] < parameters.tau_in
        chosen = [likeliest if switches else min(own)]
    else:
        chosen = [n for n in known if scores[n] >= (parameters.tau_in if n in own else parameters.tau_out)]
        chosen = chosen or [max(known, key=scores.__getitem__)]
        if jaccard(frozenset(chosen), offered) >= parameters.jaccard_snap_threshold:
            chosen = list(map(label, at.offered.values))
    kept = sorted(chosen, key=lambda name: -scores[name])[: 1 if single else parameters.max_set_k]
    term = with_labels(_template(at), (value for name, value in known.items() if name in kept))
    if labels(term) == labels(at.lawful):
        term = at.lawful
    # Some changes cost us more than they win the rival, and so may a repair. They wait for the last offers.
    wanted, bid = belief.wanted() or offered, labels(term)
    is_wasteful = jaccard(own, bid) + jaccard(bid, wanted) < 1 + jaccard(own, wanted) - _WASTE_ALLOWED
    return term if not is_wasteful and at.bounds.allow((term,)) else at.opening


def rivals_best_labels(at: Positions, belief: LabelBelief, max_set_k: int) -> Constraint:
    """The lawful labels most like those that the rival wants.

    Labels that it has never offered take turns, since one of them may be the only one that both can sign.
    """
    if not belief.offers:
        return at.lawful
    template = _template(at)
    sources = (*at.opening.values, *at.offered.values, *at.bounds.labels_like(template))
    known = {name: Value(name) for name in belief.counts} | {label(value): value for value in sources}
    ranked = sorted(known, key=lambda name: (-belief.counts.get(name, 0), belief.probes.get(name, 0)))
    seen = [name for name in ranked if name in belief.counts]
    usable = seen[:_MOST_SEEN] + ranked[len(seen) :][:_MOST_UNSEEN]
    sizes = range(1, 2 if _takes_one_label(at) else max_set_k + 1)
    candidates = [names for size in sizes for names in combinations(usable, size)]
    candidates.append(tuple(map(label, at.lawful.values)))
    known |= {label(value): value for value in at.lawful.values}
    candidates.sort(key=lambda names: (-belief.expected_overlap(names), sum(map(belief.times_probed, names))))
    for names in candidates:
        term = with_labels(template, (value for name, value in known.items() if name in names))
        if at.bounds.allow((term,)):
            belief.note_probes(names)
            return at.lawful if labels(term) == labels(at.lawful) else term
    return at.lawful


def unasked_labels(at: Positions, belief: LabelBelief) -> Constraint:
    """Those of our labels that the rival has not asked for, in case it asks for what it does not want."""
    unasked = [value for value in at.opening.values if belief.inclusion_probability(label(value)) < 0.5]
    return with_labels(_template(at), unasked) if unasked else at.lawful


def _has_no_common_ground(at: Positions, belief: LabelBelief) -> bool:
    """Whether the labels that the rival wants are barred to us, and none of them is ours."""
    wanted = belief.wanted()
    if not wanted or not labels(at.opening).isdisjoint(wanted):
        return False
    return not at.bounds.allow((with_labels(_template(at), map(Value, sorted(wanted))),))


def _takes_one_label(at: Positions) -> bool:
    return at.opening.operator in ("eq", "neq") and at.lawful.operator in ("eq", "neq")


def _template(at: Positions) -> Constraint:
    return at.opening if at.lawful.operator in ("eq", "neq") else at.lawful
