"""A report's figures. Importing matplotlib takes a second, so import this module where it is used."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from mediation.comparison.measures import MEASURES, Observation
from mediation.comparison.report import Report
from mediation.comparison.tables import FORMAT_VERSION
from parley.analysis.figures import drawing, saved

# Okabe and Ito's colours, which people with colour blindness can tell apart.
COLOURS = ("#555555", "#E69F00", "#0072B2", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
PLOTTED = ("cc", "final_consensus", "agreement", "efficiency", "fairness", "tle")
COLUMNS = 3
POINTS = 51


def draw(name: str, report: Report, observations: Sequence[Observation], file_type: str) -> bytes:
    """`name` is "differences" or "consensus", and `file_type` is "svg", "png" or "pdf"."""
    with drawing():
        figure = _differences(report) if name == "differences" else _consensus(report, observations)
        if report.caption:
            figure.supxlabel(textwrap.fill(report.caption, 130), fontsize=8, color="#555555")
        return saved(figure, file_type, f"Parley mediation figure, format version {FORMAT_VERSION}")


def _differences(report: Report) -> Figure:
    arms = [arm for arm in report.arms if arm != report.baseline]
    rows = math.ceil(len(PLOTTED) / COLUMNS)
    figure = Figure((9, 0.8 + rows * (0.9 + 0.3 * len(arms))))
    figure.suptitle(f"Difference from “{report.baseline}” on paired seeds, with 95% intervals")
    for axes, measure in zip(figure.subplots(rows, COLUMNS, sharey=True).flat, PLOTTED, strict=True):
        axes.axvline(0, color="#999999", linewidth=1)
        for place, arm in enumerate(arms):
            if found := report.differences[measure].get(arm):
                margin = None if found.high is None else found.high - found.mean
                axes.errorbar(found.mean, place, xerr=margin, fmt="o", capsize=3, color=_colour(report, arm))
        axes.set_title(MEASURES[measure].label, fontsize=10)
        axes.set_yticks(range(len(arms)), arms)
        axes.set_ylim(len(arms) - 0.4, -0.6)
        axes.locator_params(axis="x", nbins=4)
    return figure


def _consensus(report: Report, observations: Sequence[Observation]) -> Figure:
    figure = Figure((9, 3.8))
    axes = figure.subplots()
    grid = np.linspace(0, 100, POINTS)
    for arm in report.arms:
        series = [seen.overall for seen in observations if seen.arm == arm and seen.overall]
        if series:
            resampled = [np.interp(grid, np.linspace(0, 100, len(values)), values) for values in series]
            label = f"{arm} (n = {len(series)})"
            axes.plot(grid, np.mean(resampled, axis=0), label=label, color=_colour(report, arm))
    axes.set(xlabel="Share of the talks (%)", ylabel="Consensus", xlim=(0, 100), ylim=(0, 1.02))
    axes.set_title("Mean consensus as the talks go on")
    if axes.lines:
        axes.legend()
    return figure


def _colour(report: Report, arm: str) -> str:
    return COLOURS[report.arms.index(arm) % len(COLOURS)]
