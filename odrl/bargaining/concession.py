"""The term to propose on one issue, given how far we have conceded and what we believe of the rival."""

from itertools import combinations
from random import Random
from typing import NamedTuple

from odrl.bargaining.beliefs import BetaBelief, LabelBelief
from odrl.bargaining.bounds import Bounds
from odrl.bargaining.parameters import Parameters
from odrl.bargaining.steps import between, gap, jaccard, measure, with_labels, with_value
from odrl.policies.model import Constraint, Value
from odrl.policies.values import label, labels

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


def ordered_term(
    at: Positions, belief: BetaBelief, goal: Constraint, concession: float, rng: Random
) -> Constraint:
    """Moves toward a lawful goal: faster where it stands firm, never past what it asks."""
    firmness = belief.sample(rng)
    share = concession * (firmness + (1 - firmness) * concession)
    start, asked = at.opening.values[0], at.lawful.values[0]
    value = between(at.opening.operand, start, goal.values[0], share)
    origin, moved, needed = measure(start), measure(value), measure(asked)
    if (moved.amount - origin.amount) * (needed.amount - origin.amount) < 0:
        value = between(at.opening.operand, start, asked, share)
    elif gap(moved, origin) >= gap(needed, origin):
        return at.lawful
    return with_value(at.lawful, value)


def rivals_best(at: Positions, belief: BetaBelief) -> Constraint:
    """The rival's farthest demand, moved just inside our hard policy."""
    return lawful_value(at, belief.farthest) or at.lawful


def rivals_least(at: Positions, belief: BetaBelief) -> Constraint:
    """The rival's most modest demand, moved just inside our hard policy."""
    return (belief.nearest and lawful_value(at, belief.nearest)) or at.lawful


def lawful_value(at: Positions, value: Value) -> Constraint | None:
    moved = at.bounds.nearest((with_value(at.lawful, value),))
    if (
        moved
        and len(moved) == 1
        and (moved[0].operator, moved[0].unit) == (at.lawful.operator, at.lawful.unit)
    ):
        return moved[0]
    return None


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
    term = with_labels(template_of(at), (value for name, value in known.items() if name in kept))
    if labels(term) == labels(at.lawful):
        term = at.lawful
    # Some changes cost us more than they win the rival, and so may a repair. They wait for the last offers.
    wanted, bid = belief.wanted() or offered, labels(term)
    is_wasteful = jaccard(own, bid) + jaccard(bid, wanted) < 1 + jaccard(own, wanted) - _WASTE_ALLOWED
    return term if not is_wasteful and at.bounds.allow((term,)) else at.opening


def shared_labels(
    at: Positions, belief: LabelBelief, concession: float, parameters: Parameters, *, asks_more: bool
) -> Constraint | None:
    """Our own labels, where the rival has offered some of them too. None where it has not.

    With `asks_more`, each label is something that the rival gives. It may be unable to give one that it
    has never offered, so those leave as their scores fall.
    """
    own, offered = labels(at.opening), labels(at.offered)
    shared = own & (offered | belief.counts.keys() if parameters.lr else offered)
    if not shared or _takes_one_label(at):
        return None
    # A rival may add our labels to its own to please us, and still need one of its own.
    if not asks_more and not offered <= own and own.isdisjoint(belief.wanted() or offered):
        return None
    if jaccard(own, offered) >= parameters.jaccard_snap_threshold and labels(at.lawful) == offered:
        return at.lawful
    scores = {name: 1 - concession * (1 - belief.inclusion_probability(name)) for name in own - shared}
    leaving = {name for name in scores if asks_more and (scores[name] < parameters.tau_in or concession >= 1)}
    term = with_labels(template_of(at), (value for value in at.opening.values if label(value) not in leaving))
    return term if at.bounds.allow((term,)) else None


def rivals_best_labels(at: Positions, belief: LabelBelief, max_set_k: int) -> Constraint:
    """The lawful labels most like those that the rival wants.

    Labels that it has never offered take turns, since one of them may be the only one that both can sign.
    """
    if not belief.offers:
        return at.lawful
    template = template_of(at)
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


def _has_no_common_ground(at: Positions, belief: LabelBelief) -> bool:
    """Whether the labels that the rival wants are barred to us, and none of them is ours."""
    wanted = belief.wanted()
    if not wanted or not labels(at.opening).isdisjoint(wanted):
        return False
    return not at.bounds.allow((with_labels(template_of(at), map(Value, sorted(wanted))),))


def _takes_one_label(at: Positions) -> bool:
    return at.opening.operator in ("eq", "neq") and at.lawful.operator in ("eq", "neq")


def template_of(at: Positions) -> Constraint:
    return at.opening if at.lawful.operator in ("eq", "neq") else at.lawful
