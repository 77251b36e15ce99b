"""Charts of the offers so far. Each comes with its figures as text."""

from collections import Counter
from typing import Any

from django.utils.translation import gettext_lazy as _

from negotiation.charts import MINE, NEUTRAL, THEIRS, Axis, Chart, Series, count_axis, points_axis
from negotiation.domains.base import Feature, Issue
from negotiation.frontier_chart import frontier_chart
from negotiation.knowledge import COMPARISON
from negotiation.specs import SeatSetup
from negotiation.tools.base import Tool
from negotiation.viewpoint import Viewpoint

ROW_HEIGHT = 18


def both_sides(mine: list[tuple[float, float]], theirs: list[tuple[float, float]]) -> list[Series]:
    return [
        Series(str(_("Your offers")), MINE, mine),
        Series(str(_("Their offers")), THEIRS, theirs, "diamond"),
    ]


def offered_labels(viewpoint: Viewpoint, issue: Issue) -> list[str]:
    """The values that either side has offered, in words and in the issue's own order."""
    offered = dict.fromkeys(viewpoint.describe_value(issue, row.offer[issue.name]) for row in viewpoint.trace)
    values = sorted(row.offer[issue.name] for row in viewpoint.trace) if issue.span else issue.values
    listed = dict.fromkeys(viewpoint.describe_value(issue, value) for value in values)
    return [label for label in listed | offered if label in offered]


class UtilityPlot(Tool):
    name = "utility_plot"
    title = _("Utility plot")
    reveals = COMPARISON
    template = "negotiation/tools/charts.html"

    def context(self) -> dict[str, Any]:
        trace, reserved = self.viewpoint.trace, self.viewpoint.role.reserved_value
        low, high = self.viewpoint.utility_range
        moves = count_axis(str(_("Move")), trace[-1].number if trace else 0)
        series = both_sides(
            [(row.number, row.utility or 0) for row in trace if row.is_mine],
            [(row.number, row.utility or 0) for row in trace if not row.is_mine],
        )
        floor = [(1, reserved), (moves.ticks[-1][0], reserved)]
        series.append(Series(str(_("No deal")), NEUTRAL, floor, "", "dashed"))
        scale = points_axis(
            str(_("Your points")), min(0, low, reserved), max(high, reserved), self.viewpoint.scale
        )
        return {"charts": [Chart(str(_("What each offer was worth to you")), moves, scale, series)]}


class OutcomePlot(Tool):
    name = "outcome_plot"
    title = _("Outcome plot")
    reveals = frozenset()
    template = "negotiation/tools/charts.html"

    def context(self) -> dict[str, Any]:
        return {"charts": [self.chart(issue) for issue in self.viewpoint.issues if self.viewpoint.trace]}

    def chart(self, issue: Issue) -> Chart:
        trace, labels = self.viewpoint.trace, offered_labels(self.viewpoint, issue)
        sides: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
        for row in trace:
            label = self.viewpoint.describe_value(issue, row.offer[issue.name])
            sides[row.is_mine].append((row.number, labels.index(label)))
        return Chart(
            _("What each side offered for %s") % issue.name,
            count_axis(str(_("Move")), trace[-1].number),
            Axis(issue.name, list(enumerate(labels))),
            both_sides(sides[True], sides[False]),
            height=62 + ROW_HEIGHT * len(labels),
        )


class ValueHistogram(Tool):
    name = "value_histogram"
    title = _("Value histogram")
    reveals = frozenset()
    template = "negotiation/tools/histogram.html"

    def context(self) -> dict[str, Any]:
        viewpoint = self.viewpoint
        issues = []
        for issue in viewpoint.issues:
            counts = Counter(
                (viewpoint.describe_value(issue, row.offer[issue.name]), row.is_mine)
                for row in viewpoint.trace
            )
            rows = [
                (text, counts[text, True], counts[text, False]) for text in offered_labels(viewpoint, issue)
            ]
            issues.append((issue.name, rows))
        return {"issues": issues, "most": max(viewpoint.seat.session.floor.offers)}


class ParetoView(Tool):
    name = "pareto"
    title = _("Pareto view (staff)")
    needs = frozenset({Feature.FRONTIER})
    template = "negotiation/tools/pareto.html"

    @classmethod
    def suits(cls, setup: SeatSetup) -> bool:
        return setup.is_staff

    def context(self) -> dict[str, Any]:
        domain = self.viewpoint.seat.session.domain
        mine, theirs = (
            [
                (domain.utility(0, offer), domain.utility(1, offer))
                for offer in self.viewpoint.offers(mine=mine)
            ]
            for mine in (True, False)
        )
        return {"chart": frontier_chart(domain, both_sides(mine, theirs))}
