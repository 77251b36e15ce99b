"""Small SVG charts, drawn on the server: no script to load, and no data that the seat may not see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.text import Truncator

from negotiation.points import Scale

WIDTH = 340
MINE, THEIRS, NEUTRAL = "#0f8a83", "#b8651b", "#7b8685"
LABEL_LENGTH = 16
LETTER_WIDTH = 6
TAG_LETTER_WIDTH, TAG_HEIGHT, MARK_SIZE = 4.8, 7, 8


class Axis(NamedTuple):
    title: str
    ticks: Sequence[tuple[float, str]]

    def share(self, value: float) -> float:
        low, high = self.ticks[0][0], self.ticks[-1][0]
        return (value - low) / (high - low) if high > low else 0.5


class Series(NamedTuple):
    """Series differ in the shape of their marks as well as in colour."""

    label: str
    colour: str
    points: Sequence[tuple[float, float]]
    mark: str = "circle"
    line: str = "solid"
    # Written beside the points, one for each.
    tags: Sequence[str] = ()


def points_axis(title: str, low: float, high: float, scale: Scale) -> Axis:
    values = [low + (high - low) * quarter / 4 for quarter in range(5)]
    return Axis(title, [(value, scale.figure(value)) for value in values])


def count_axis(title: str, last: int) -> Axis:
    stride = max(1, -(-(last - 1) // 6))
    return Axis(title, [(value, str(value)) for value in range(1, max(2, last) + stride, stride)])


@dataclass
class Chart:
    description: str
    x: Axis
    y: Axis
    series: list[Series] = field(default_factory=list)
    height: int = 220

    def render(self) -> str:
        labels = [Truncator(label).chars(LABEL_LENGTH) for _, label in self.y.ticks]
        left = 12 + LETTER_WIDTH * max(map(len, labels))
        right, top, bottom = WIDTH - 14, 26, self.height - 36

        def across(value: float) -> float:
            return round(left + 6 + self.x.share(value) * (right - left - 6), 1)

        def down(value: float) -> float:
            return round(bottom - self.y.share(value) * (bottom - top), 1)

        tagged = [
            (across(x), down(y), tag)
            for one in self.series
            for (x, y), tag in zip(one.points, one.tags, strict=False)
        ]
        context = {
            "chart": self,
            "width": WIDTH,
            "left": left,
            "right": right,
            "bottom": bottom,
            "x_ticks": [(across(value), label) for value, label in self.x.ticks],
            "y_ticks": [(down(value), label) for (value, _), label in zip(self.y.ticks, labels, strict=True)],
            "tags": list(_spread(tagged)),
            "series": [(one, [(across(x), down(y)) for x, y in one.points]) for one in self.series],
        }
        return render_to_string("negotiation/chart.html", context)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def overlap(self, other: "Box") -> float:
        across = (self.width + other.width) / 2 - abs(self.x - other.x)
        down = (self.height + other.height) / 2 - abs(self.y - other.y)
        return max(across, 0) * max(down, 0)


def _spread(tagged: list[tuple[float, float, str]]) -> Iterator[tuple[float, float, str]]:
    """Each tag's middle, on the side of its point where it covers the least."""
    taken = [Box(x, y, MARK_SIZE, MARK_SIZE) for x, y, _ in tagged]
    for x, y, tag in tagged:
        width = TAG_LETTER_WIDTH * len(tag)
        aside, above = (width + MARK_SIZE) / 2 + 1, (TAG_HEIGHT + MARK_SIZE) / 2
        places = [
            Box(x + right * aside, y + below * above, width, TAG_HEIGHT)
            for below in (0, -1, 1)
            for right in (0, 1, -1)
            if right or below
        ]
        taken.append(best := min(places, key=lambda place: round(sum(map(place.overlap, taken)), 3)))
        yield round(best.x, 1), round(best.y, 1), tag
