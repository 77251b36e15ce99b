"""The shape of a corpus: how far apart the two sides open, and where the lawful window lies."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from odrl.bargaining.issues import laid_out, terms_of
from odrl.policies.values import position
from odrl.scenarios import Scenario


class Geometry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    gap: float = Field(0.8, ge=0.1, le=0.9)
    """The distance between the openings, as a share of an operand's range."""
    window: float = Field(0.11, ge=-0.8, le=0.8)
    """The width of the lawful window, as a share of the gap. Below 0, the hard bounds cross by that much."""
    split: float = Field(0.5, gt=0, lt=1)
    """The provider's share of the way between the openings, up to the middle of the window."""

    @model_validator(mode="after")
    def _window_fits(self) -> Self:
        if abs(self.window) < 0.04:
            raise ValueError("a window narrower than 0.04 can miss every level of the grid")
        if abs(self.window) * 0.55 >= min(self.split, 1 - self.split):
            raise ValueError("the window reaches past an opening. Narrow it, or move the split toward 0.5")
        return self

    @property
    def is_feasible(self) -> bool:
        return self.window > 0


class Measured(NamedTuple):
    """Means over the ordered issues. None where the documents do not tell."""

    gap: float | None
    window: float | None
    split: float | None


def measure_geometry(scenarios: Iterable[Scenario]) -> Measured:
    """Reads the geometry off the documents. Only the operands' ranges come from `meta.json`."""
    issues = [issue for scenario in scenarios for issue in _ordered_issues(scenario)]
    known = [[value for value in column if value is not None] for column in zip(*issues, strict=True)]
    return Measured(*(fmean(values) if values else None for values in known or [[]] * 3))


def _ordered_issues(scenario: Scenario) -> Iterator[Measured]:
    documents = (scenario.provider, scenario.consumer, scenario.hard_provider, scenario.hard_consumer)
    sides = [terms_of(laid_out(document)) for document in documents]
    ranges = scenario.meta.get("ranges")
    for issue in sides[0]:
        places = [float(at.amount) for side in sides if issue in side and (at := position(side[issue]))]
        if len(places) < len(sides) or places[0] == places[1]:
            continue
        provider, consumer, most, least = places
        way = consumer - provider
        span = ranges.get(issue.operand) if isinstance(ranges, dict) else None
        yield Measured(
            abs(way) / span if span and isinstance(span, int | float) else None,
            (most - least) / way,
            ((most + least) / 2 - provider) / way,
        )
