"""Tools that read the offers so far."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from negotiation.priorities import estimate_priorities
from negotiation.tools.base import Tool


class TraceTool(Tool):
    name = "trace"
    title = _("Trace")
    reveals = frozenset()
    template = "negotiation/tools/trace.html"


class PartnerPrioritiesTool(Tool):
    name = "partner_priorities"
    title = _("Their priorities")
    pane = "lower"
    reveals = frozenset()
    template = "negotiation/tools/priorities.html"

    def context(self) -> dict[str, Any]:
        issues = {issue.name: issue for issue in self.viewpoint.issues}
        offers = self.viewpoint.offers(mine=False)
        priorities = estimate_priorities(list(issues), offers) if offers else []
        rows = [
            (
                one.issue,
                round(one.weight * 100),
                self.viewpoint.describe_value(issues[one.issue], one.wishes[0][0]),
            )
            for one in priorities
        ]
        return {"rows": rows, "offer_count": len(offers)}
