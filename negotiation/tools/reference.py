"""Tools that show what the person knew from the start."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from negotiation.models import Seat, Session
from negotiation.tools.base import Tool
from parley.people.scopes import within

MAX_PAST_RESULTS = 20


class ScenarioTool(Tool):
    name = "scenario"
    title = _("Your brief")
    pane = "upper"
    in_simple_view = True
    follows_moves = False
    template = "negotiation/tools/scenario.html"


class PreferencesTool(Tool):
    name = "preferences"
    title = _("Your preferences")
    pane = "lower"
    in_simple_view = True
    follows_moves = False
    template = "negotiation/tools/preferences.html"

    def context(self) -> dict[str, Any]:
        viewpoint = self.viewpoint
        issues: list[dict[str, Any]] = []
        for issue, (weight, scores) in zip(viewpoint.issues, viewpoint.table, strict=False):
            gains = [weight * score for score in scores]
            labels = [viewpoint.describe_value(issue, value) for value in issue.values]
            options = list(zip(labels, gains, strict=True))
            issues.append({"issue": issue, "stake": max(gains) - min(gains), "options": options})
        best = viewpoint.describe(viewpoint.best_outcome())
        return {"issues": issues, "best": best, "most": max((issue["stake"] for issue in issues), default=1)}


class PastResultsTool(Tool):
    name = "past_results"
    title = _("Past results")
    pane = "upper"
    follows_moves = False
    template = "negotiation/tools/past_results.html"

    def context(self) -> dict[str, Any]:
        """Only from the same study, or the playground: another's results would change the treatment."""
        seat = self.viewpoint.seat
        assert seat.guest_id is not None
        alongside = Session.objects.filter(within(seat.session.scope.rpartition("/")[0]))
        past = Seat.objects.filter(guest_id=seat.guest_id, utility__isnull=False, session__in=alongside)
        return {"seats": past.select_related("session").order_by("-session__started_at")[:MAX_PAST_RESULTS]}
