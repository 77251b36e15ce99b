"""Draws a scenario of a given geometry. Whether it is what it should be is for the oracle to say."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from odrl.checking import Reading
from odrl.policies.model import Document
from odrl.policies.reader import read_policy
from odrl.policies.values import DAY
from odrl.scenarios import Scenario
from odrl.tournament.geometry import Geometry

FORMAT_VERSION = 1


class Scale(NamedTuple):
    span: int
    write: Callable[[float], object]
    unit: int = 1
    """The size of one step of `span`, in the measure that terms are compared in."""


# No action includes another, so that each issue stands alone.
_ACTIONS = {
    "permission": ("read", "aggregate", "derive", "reproduce", "display", "index"),
    "obligation": ("compensate", "delete", "anonymize", "inform", "attribute"),
    "prohibition": ("distribute", "sell", "modify", "archive"),
}
_SCALES = {
    "count": Scale(2000, round),
    "percentage": Scale(100, lambda x: round(x, 2)),
    "payAmount": Scale(10_000, lambda x: round(x, 2)),
    "absoluteSize": Scale(5000, round),
    "dateTime": Scale(1460, lambda x: (date(2027, 1, 1) + timedelta(days=round(x))).isoformat(), DAY),
    "elapsedTime": Scale(1095, lambda x: f"P{round(x)}D", DAY),
}
_LABELS = {
    "purpose": ("research", "teaching", "marketing", "audit", "forecasting", "safety"),
    "spatial": ("EU", "UK", "US", "CA", "JP", "CH"),
    "recipient": ("universities", "regulators", "subsidiaries", "suppliers", "insurers", "press"),
    "fileFormat": ("csv", "json", "parquet", "xml", "netcdf", "avro"),
    "industry": ("energy", "health", "transport", "finance", "farming", "media"),
}
# Of the operands beyond one of each sort. More would take the space far past the published 10^16 outcomes.
_ORDERED_SHARE = 0.25
_JITTER = 0.1

# An operator and a value for the provider's opening, the consumer's, and their hard policies.
Terms = list[tuple[str, object]]


def draw_scenario(geometry: Geometry, reading: Reading, rng: Random) -> Scenario:
    documents: list[Document] = [{"@type": f"odrl:{kind}"} for kind in ("Offer", "Offer", "Set", "Set")]
    for kind, actions in _ACTIONS.items():
        for action in rng.sample(actions, rng.randint(1, 2)):
            issues = {
                operand: _ordered(geometry, _SCALES[operand], kind, reading, rng)
                if operand in _SCALES
                else _labelled(_LABELS[operand], kind, reading, rng)
                for operand in _operands(rng)
            }
            for side, document in enumerate(documents):
                constraints = [
                    {"leftOperand": operand, "operator": terms[side][0], "rightOperand": terms[side][1]}
                    for operand, terms in issues.items()
                ]
                document.setdefault(kind, []).append({"action": action, "constraint": constraints})
    provider, consumer, hard_provider, hard_consumer = map(read_policy, documents)
    meta = {
        "version": FORMAT_VERSION,
        "origin": "generated",
        "reading": reading,
        "geometry": geometry.model_dump(),
        "ranges": {operand: scale.span * scale.unit for operand, scale in _SCALES.items()},
    }
    return Scenario(provider, consumer, hard_provider, hard_consumer, meta)


def _operands(rng: Random) -> list[str]:
    """Two to five, with at least one of each sort."""
    more = rng.randint(0, 3)
    ordered = sum(rng.random() < _ORDERED_SHARE for _ in range(more))
    return rng.sample(list(_SCALES), 1 + ordered) + rng.sample(list(_LABELS), 1 + more - ordered)


def _ordered(geometry: Geometry, scale: Scale, kind: str, reading: Reading, rng: Random) -> Terms:
    gap, window = (size * rng.uniform(1 - _JITTER, 1 + _JITTER) for size in (geometry.gap, geometry.window))
    start = rng.uniform(0.005, 0.995 - gap)
    places = [
        start + gap * share for share in (0, 1, geometry.split + window / 2, geometry.split - window / 2)
    ]
    toward, away = rng.choice(["lteq", "lteq", "lt"]), rng.choice(["gteq", "gteq", "gt"])
    if rng.random() < 0.5:
        places = [1 - place for place in places]
        toward, away = away, toward
    if reading == "published":
        operators = [toward, away, toward, away]
    else:
        operators = [away] * 4 if kind == "prohibition" else [toward, toward, toward, away]
    return [(operator, scale.write(at * scale.span)) for operator, at in zip(operators, places, strict=True)]


def _labelled(pool: tuple[str, ...], kind: str, reading: Reading, rng: Random) -> Terms:
    """One label that both sides allow, and up to two of each side's own. Each opens with all it allows."""
    shared, *others = rng.sample(pool, 5)
    ours, theirs = others[: rng.randint(0, 2)], others[2 : 2 + rng.randint(0, 2)]
    provider, consumer = sorted([shared, *ours]), sorted([shared, *theirs])
    if kind == "prohibition" and reading == "strict":
        if rng.random() < 0.5:
            return [("isNoneOf", labels) for labels in (provider, consumer, provider, [shared])]
        return [("isAnyOf", labels) for labels in (provider, consumer, [shared], consumer)]
    if not ours and not theirs:
        return [("eq", shared)] * 4
    operator = rng.choice(["isAnyOf", "isAllOf"])
    hard = [_allowing(provider, theirs, rng), _allowing(consumer, ours, rng)]
    return [(operator, provider), (operator, consumer), *hard]


def _allowing(allowed: list[str], barred: list[str], rng: Random) -> tuple[str, object]:
    """A hard limit, written by what it allows or by what it bars."""
    if barred and rng.random() < 0.5:
        return ("neq", barred[0]) if len(barred) == 1 else ("isNoneOf", sorted(barred))
    return ("eq", allowed[0]) if len(allowed) == 1 else ("isAnyOf", allowed)
