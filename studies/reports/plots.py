"""Where the dots and bars of an interval plot go, in per cent of its width."""

from dataclasses import dataclass

from studies.reports.results import POINTS, SHARES, Estimate


@dataclass(frozen=True)
class Mark:
    estimate: Estimate
    dot: float
    start: float
    width: float


@dataclass(frozen=True)
class Plot:
    title: str
    marks: list[Mark]
    ticks: list[tuple[str, float]]

    @property
    def decimals(self) -> int:
        return 1 if POINTS.lower() in self.title.lower() else 3


def interval_plot(title: str, estimates: list[Estimate]) -> Plot:
    from matplotlib.ticker import MaxNLocator

    ends = [end for each in estimates for end in (each.mean, each.low, each.high) if end is not None]
    low, high = round(min(ends), 9), round(max(ends), 9)
    if title in SHARES:
        low, high = 0, 1
    elif low == high:
        low, high = max(low - 0.5, 0) if low >= 0 else low - 0.5, high + 0.5
    ticks = [
        round(float(tick), 9) + 0.0 for tick in MaxNLocator(4, steps=[1, 2, 2.5, 5]).tick_values(low, high)
    ]

    def place(value: float | None, fallback: float) -> float:
        return round(100 * ((fallback if value is None else value) - ticks[0]) / (ticks[-1] - ticks[0]), 2)

    marks = []
    for each in estimates:
        start = place(each.low, each.mean)
        marks.append(Mark(each, place(each.mean, 0), start, round(place(each.high, each.mean) - start, 2)))
    return Plot(title, marks, [(f"{tick:g}", place(tick, 0)) for tick in ticks])
