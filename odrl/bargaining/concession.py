"""The term to propose on one issue, given how far we have conceded and what we believe of the rival."""

from random import Random
from typing import NamedTuple

from odrl.bargaining.beliefs import BetaBelief, LabelBelief
from odrl.bargaining.bounds import Bounds
from odrl.bargaining.parameters import Parameters
from odrl.bargaining.steps import between, gap, jaccard, measure, with_labels, with_value
from odrl.policies.model import Constraint, Value
from odrl.policies.values import label, labels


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
    moved = at.bounds.nearest((with_value(at.lawful, belief.farthest),))
    fits = (
        moved
        and len(moved) == 1
        and (moved[0].operator, moved[0].unit) == (at.lawful.operator, at.lawful.unit)
    )
    return moved[0] if moved and fits else at.lawful


def label_term(
    at: Positions, belief: LabelBelief, concession: float, parameters: Parameters, rng: Random
) -> Constraint:
    """Scores each label by blending our own wish with the belief that the rival wants it."""
    own, offered = labels(at.opening), labels(at.offered)
    if own == offered:
        return at.lawful
    known = {label(value): value for term in (at.opening, at.offered, at.lawful) for value in term.values}
    single = at.opening.operator in ("eq", "neq") and at.lawful.operator in ("eq", "neq")
    scores = {}
    for name in known:
        wanted = belief.choice_probability(name, len(known)) if single else belief.inclusion_probability(name)
        scores[name] = (1 - concession) * (name in own) + concession * wanted
    if concession >= 1:
        chosen = [label(value) for value in at.lawful.values]
    elif single:
        likeliest = max(known, key=lambda name: (name not in own, scores[name]))
        switches = scores[likeliest] >= parameters.tau_out or scores[min(own)] < parameters.tau_in
        chosen = [likeliest if switches else min(own)]
    else:
        chosen = [n for n in known if scores[n] >= (parameters.tau_in if n in own else parameters.tau_out)]
        chosen = chosen or [max(known, key=scores.__getitem__)]
        if jaccard(frozenset(chosen), offered) >= parameters.jaccard_snap_threshold:
            chosen = [label(value) for value in at.lawful.values]
    room = 1 if single else parameters.max_set_k
    values = [known[name] for name in sorted(chosen, key=lambda name: -scores[name])[:room]]
    template = at.opening if at.lawful.operator in ("eq", "neq") else at.lawful
    if labels(at.lawful) != offered and concession >= parameters.tau_out:
        return _with_probe(at, template, values[: room - 1], belief, rng) or with_labels(template, values)
    term = with_labels(template, (value for value in known.values() if value in values))
    return at.lawful if labels(term) == labels(at.lawful) else term


def _with_probe(
    at: Positions, template: Constraint, kept: list[Value], belief: LabelBelief, rng: Random
) -> Constraint | None:
    """Adds the lawful label that we have tried least, since the rival's own are barred to us."""
    known = {label(value): value for value in (*at.opening.values, *at.bounds.labels_like(template))}
    lawful = at.bounds.nearest((with_labels(template, kept),)) if kept else None
    kept = [value for value in kept if not lawful or label(value) in labels(lawful[0])]
    untried = [name for name in known if name not in map(label, kept)]
    own = labels(at.opening)
    for name in sorted(untried, key=lambda n: (belief.probes.get(n, 0) + (n in own), -belief.sample(n, rng))):
        term = with_labels(template, [*kept, known[name]])
        if at.bounds.allow((term,)):
            belief.probes[name] = belief.probes.get(name, 0) + 1
            return term
    return None
