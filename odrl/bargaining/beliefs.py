"""What the rival wants on one issue. Priors are uniform, and `lr` scales the weight of each offer."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from random import Random
from typing import Any

from odrl.bargaining.steps import gap, measure
from odrl.policies.model import Value

_OPENING_WEIGHT = 10


@dataclass
class BetaBelief:
    """Where the rival stands on an ordered issue, from our opening (0) to its farthest demand (1)."""

    farthest: Value
    alpha: float = 1.0
    beta: float = 1.0
    nearest: Value | None = None
    """Its most modest demand. It has offered that, so its hard policy allows it."""

    def update(self, opening: Value, offered: Value, lr: float) -> None:
        origin = measure(opening)
        if not lr or gap(measure(offered), origin) > gap(measure(self.farthest), origin):
            self.farthest = offered
        if not (lr and self.nearest) or gap(measure(offered), origin) < gap(measure(self.nearest), origin):
            self.nearest = offered
        distance = self.distance(opening, offered)
        self.alpha += lr * distance
        self.beta += lr * (1 - distance)

    def distance(self, one: Value, other: Value, opening: Value | None = None) -> float:
        """How far apart two values are, as a share of the way from the opening to the farthest demand."""
        apart = gap(measure(one), measure(other))
        span = gap(measure(self.farthest), measure(opening or one))
        return float(apart / span) if apart < span else float(apart > 0)

    def sample(self, rng: Random) -> float:
        return rng.betavariate(self.alpha, self.beta)


@dataclass
class LabelBelief:
    """Counts of the labels in the rival's offers.

    For an issue that takes one label they give a Dirichlet posterior, and for one that takes a set,
    a Beta-Bernoulli posterior for each label.
    """

    offers: float = 0.0
    """The weight of all the offers."""
    counts: dict[str, float] = field(default_factory=dict)
    probes: dict[str, int] = field(default_factory=dict)
    """How often we have tried each label on the rival."""
    seen: int = 0

    def update(self, offered: Collection[str], lr: float) -> None:
        # An opening says what the rival wants. Later offers say more and more what it would put up with.
        self.seen += 1
        weight = lr * _OPENING_WEIGHT / self.seen**2
        self.offers += weight
        for name in sorted(offered):
            self.counts[name] = self.counts.get(name, 0.0) + weight

    def choice_probability(self, name: str, alternatives: int) -> float:
        return (1 + self.counts.get(name, 0.0)) / (alternatives + self.offers)

    def inclusion_probability(self, name: str) -> float:
        return (1 + self.counts.get(name, 0.0)) / (2 + self.offers)

    def wanted(self) -> frozenset[str]:
        return frozenset(name for name in self.counts if self.inclusion_probability(name) > 0.5)

    def expected_overlap(self, names: Collection[str]) -> float:
        """About the Jaccard similarity of these labels with the set that the rival wants."""
        inside = sum(sorted(map(self.inclusion_probability, names)))
        outside = sum(self.inclusion_probability(name) for name in self.counts if name not in names)
        return inside / (len(names) + outside)

    def times_probed(self, name: str) -> int:
        return 0 if name in self.counts else self.probes.get(name, 0)

    def note_probes(self, names: Collection[str]) -> None:
        for name in names:
            self.probes[name] = self.probes.get(name, 0) + 1


Belief = BetaBelief | LabelBelief


def save_belief(belief: Belief) -> dict[str, Any]:
    saved = asdict(belief)
    return {name: list(part) if isinstance(part, Value) else part for name, part in saved.items()}


def restore_belief(saved: dict[str, Any]) -> Belief:
    if "farthest" in saved:
        nearest = Value(*saved["nearest"]) if saved.get("nearest") else None
        return BetaBelief(Value(*saved["farthest"]), saved["alpha"], saved["beta"], nearest)
    return LabelBelief(saved["offers"], dict(saved["counts"]), dict(saved["probes"]), saved["seen"])
