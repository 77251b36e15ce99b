"""Tools that show what the person knew from the start."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from negotiation.domains.base import Feature
from negotiation.models import Seat, Session
from negotiation.tools.base import Tool
from negotiation.viewpoint import IssueKnown, Viewpoint
from parley.people.scopes import within

MAX_PAST_RESULTS = 20


class ScenarioTool(Tool):
    name = "scenario"
    title = _("Your brief")
    pane = "upper"
    in_simple_view = True
    reveals = frozenset()
    follows_moves = False
    template = "negotiation/tools/scenario.html"


class PreferencesTool(Tool):
    name = "preferences"
    title = _("Your preferences")
    pane = "lower"
    in_simple_view = True
    reveals = frozenset()
    follows_moves = False
    template = "negotiation/tools/preferences.html"

    def context(self) -> dict[str, Any]:
        viewpoint = self.viewpoint
        issues = [
            {
                "issue": known.issue,
                "stake": known.stake,
                "options": [
                    (viewpoint.describe_value(known.issue, value), _worth(known, place, viewpoint))
                    for place, value in enumerate(known.values)
                ],
                "has_figures": bool(known.ratings),
            }
            for known in viewpoint.known_issues
        ]
        has_table = Feature.TABLE in viewpoint.seat.session.domain.features
        return {
            "issues": issues if has_table else [],
            "best": [] if has_table else viewpoint.describe(viewpoint.best_outcome()),
            "most": max((known.stake or 0 for known in viewpoint.known_issues), default=1),
        }


def _worth(known: IssueKnown, place: int, viewpoint: Viewpoint) -> str:
    if known.gains:
        return viewpoint.scale.figure(known.gains[place])
    return f"{known.ratings[place]:.0%}" if known.ratings else ""


class PastResultsTool(Tool):
    name = "past_results"
    title = _("Past results")
    pane = "upper"
    reveals = frozenset()
    follows_moves = False
    template = "negotiation/tools/past_results.html"

    def context(self) -> dict[str, Any]:
        """Only from the same study, or the playground: another's results would change the treatment."""
        seat = self.viewpoint.seat
        assert seat.guest_id is not None
        alongside = Session.objects.filter(within(seat.session.scope.rpartition("/")[0]))
        past = Seat.objects.filter(guest_id=seat.guest_id, utility__isnull=False, session__in=alongside)
        return {"seats": past.select_related("session").order_by("-session__started_at")[:MAX_PAST_RESULTS]}
