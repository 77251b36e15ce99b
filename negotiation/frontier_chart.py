"""The Pareto frontier as a chart. It shows both utilities, so it is for staff alone."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from negotiation.charts import NEUTRAL, Chart, Series, points_axis
from negotiation.domains.base import Domain
from parley.welfare import nash_point

MAX_DRAWN = 300


def frontier_chart(domain: Domain, extra: Sequence[Series] = ()) -> Chart | None:
    frontier = [point.utilities for point in domain.frontier() or []]
    if not frontier:
        return None
    roles = domain.scenario.roles
    x_floor, y_floor = reserved = [role.reserved_value for role in roles]
    x, y = (
        points_axis(_("Points for %s") % role.name, min(0, low, floor), max(high, floor), domain.scale)
        for role, floor, (low, high) in zip(roles, reserved, map(domain.utility_range, (0, 1)), strict=True)
    )
    corner = [(x_floor, y.ticks[-1][0]), (x_floor, y_floor), (x.ticks[-1][0], y_floor)]
    drawn = [*frontier[: -1 : len(frontier) // MAX_DRAWN + 1], frontier[-1]]
    series = [
        Series(_("Pareto frontier"), NEUTRAL, drawn, "dot"),
        Series(_("Reserved values"), NEUTRAL, corner, "", "dashed"),
        *extra,
    ]
    description = _("%d outcomes are Pareto-optimal.") % len(frontier)
    if nash := nash_point(frontier, reserved):
        series.append(Series(_("Nash point"), "#6d4bc4", [(nash[0], nash[1])], "diamond", ""))
        description += " " + _("The Nash point gives %(first)s and %(second)s.") % {
            "first": domain.scale.figure(nash[0]),
            "second": domain.scale.words(nash[1]),
        }
    else:
        description += " " + _("No outcome gives both roles their reserved value.")
    return Chart(description, x, y, series, height=290)
