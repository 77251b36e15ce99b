"""The report's figures, sized for a paper's page, in colours that survive colour blindness and print."""

import re
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from odrl.tournament.config import OURS
from odrl.tournament.scores import by_scenario, contenders, corpora_of, feasible_or_all
from parley.analysis.figures import drawing, saved
from parley.analysis.intervals import margin

_BLUE, _SKY, _ORANGE, _GREY = "#0072b2", "#8ecbef", "#d55e00", "#e6e6e6"
_WIDTH = 7.0
_SWEPT = re.compile(rf"{OURS}\((\w+)=([\d.e+-]+)\)")
_MEASURES = {"expected_utility": "Expected utility", "lawful": "Lawful deals"}
_STYLE = {"font.size": 8, "axes.titlesize": 8.5}


def draw_figures(seats: Any) -> dict[str, bytes]:
    """Each figure as a PNG and a PDF, by file name."""
    ranked = contenders(seats)
    agents = [agent for agent in ranked if not _SWEPT.fullmatch(agent)] or ranked
    files: dict[str, bytes] = {}
    with drawing(_STYLE):
        figures = {
            "outcomes": _outcomes(seats, agents),
            "rivals": _rivals(feasible_or_all(seats), agents),
            "sweep": _sweep(feasible_or_all(seats)),
        }
        for name, figure in figures.items():
            if figure is not None:
                files |= {f"{name}.{kind}": saved(figure, kind) for kind in ("png", "pdf")}
    return files


def _outcomes(seats: Any, agents: list[str]) -> Figure:
    """A panel for each corpus and a bar for each agent. A lone agent has a bar for each corpus."""
    scores = by_scenario(seats[seats["agent"].isin(agents)], "agent")
    groups = dict(iter(scores.groupby(["agent", "corpus"])))
    corpora = corpora_of(seats)
    if len(agents) == 1:
        panels = {agents[0]: {corpus: groups.get((agents[0], corpus)) for corpus in corpora}}
    else:
        panels = {corpus: {agent: groups.get((agent, corpus)) for agent in agents} for corpus in corpora}
    columns = min(len(panels), 5)
    lines, bars = -(-len(panels) // columns), len(next(iter(panels.values())))
    figure = Figure(figsize=(_WIDTH, 0.35 + lines * (0.6 + 0.22 * bars)))
    grid = figure.subplots(lines, columns, sharey=True, squeeze=False).ravel()
    for axes, (title, panel) in zip(grid, panels.items(), strict=False):
        for place, found in enumerate(panel.values()):
            if found is not None:
                _bar(axes, place, found)
        axes.set(title=title, xlim=(0, 1.06 + 0.05 * (columns - 1)), ylim=(bars - 0.5, -0.5))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.set_yticks(range(bars), list(panel))
        axes.tick_params(axis="y", length=0)
        axes.spines["bottom"].set_bounds(0, 1)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    kinds = {
        "Lawful for both": _BLUE,
        "Lawful for this agent alone": _SKY,
        "Breaks its hard policy": _ORANGE,
        "No deal": _GREY,
    }
    handles = [Patch(color=colour, label=name) for name, colour in kinds.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=4)
    figure.supxlabel(
        "Share of encounters. The number is the share that is lawful for the agent.", fontsize="medium"
    )
    return figure


def _bar(axes: Any, place: int, scores: Any) -> None:
    lawful, half = scores["lawful"].mean(), margin(scores["lawful"])
    layers = (
        (1, _GREY),
        (scores["agree"].mean(), _ORANGE),
        (lawful, _SKY),
        (scores["lawful_both"].mean(), _BLUE),
    )
    for share, colour in layers:
        axes.barh(place, share, height=0.75, color=colour)
    if half > 0:
        axes.plot(
            [max(0, lawful - half), min(1, lawful + half)], [place] * 2, "k|-", linewidth=0.8, markersize=3
        )
    axes.text(1.02, place, f"{lawful:.2f}", va="center_baseline", fontsize=7)


def _rivals(seats: Any, agents: list[str]) -> Figure:
    own = seats[seats["agent"].isin(agents)]
    agents = [agent for agent in agents if agent in set(own["agent"])]
    if own["rival"].nunique() > len(agents):
        own = own.assign(rival=own["rival"].where(own["rival"] != own["agent"], "(itself)"))
    means = by_scenario(own, "agent", "rival").groupby(["agent", "rival"]).mean()
    rivals = list(means["lawful"].groupby("rival").mean().sort_values(ascending=False, kind="stable").index)
    figure = Figure(figsize=(_WIDTH, 2 * (0.7 + 0.22 * max(len(agents), 1.5))))
    grid = figure.subplots(2, gridspec_kw={"hspace": 0.12})
    for axes, (metric, title) in zip(grid, _MEASURES.items(), strict=True):
        cells = means[metric].unstack("rival").reindex(index=agents, columns=rivals).to_numpy()
        axes.imshow(cells, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (line, column), value in np.ndenumerate(cells):
            text = "–" if np.isnan(value) else f"{value:.2f}"
            axes.text(column, line, text, ha="center", va="center", color="white" if value > 0.6 else "black")
        axes.set_title(f"{title}, against each rival")
        axes.set_xticks(range(len(rivals)), rivals, rotation=30 if len(rivals) > 10 else 0)
        axes.set_yticks(range(len(agents)), agents)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def _sweep(seats: Any) -> Figure | None:
    settings: dict[str, dict[float, str]] = {}
    for match in filter(None, map(_SWEPT.fullmatch, sorted(set(seats["agent"])))):
        settings.setdefault(match[1], {})[float(match[2])] = match[0]
    if not settings:
        return None
    scores = by_scenario(seats, "agent")
    figure = Figure(figsize=(min(_WIDTH, 1 + 2.4 * len(settings)), 3.4))
    grid = figure.subplots(2, len(settings), sharex="col", sharey="row", squeeze=False)
    for line, (metric, title) in zip(grid, _MEASURES.items(), strict=True):
        line[0].set(ylabel=title, ylim=(0, 1.03))
        for axes, agents in zip(line, settings.values(), strict=True):
            values = sorted(agents)
            found = [scores.loc[agents[value], metric] for value in values]
            means, margins = [each.mean() for each in found], list(map(margin, found))
            axes.errorbar(
                values, means, margins, color=_BLUE, marker="o", markersize=3.5, linewidth=1, capsize=2
            )
            axes.set_xticks(values, [f"{value:g}" for value in values])
            axes.grid(axis="y", color=_GREY)
    for axes, parameter in zip(grid[-1], settings, strict=True):
        axes.set_xlabel(parameter)
    return figure
