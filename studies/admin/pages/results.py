from typing import Any

from django.db.models import Q
from django.http import HttpResponse

from studies.admin.pages.frame import render_page, whole_number
from studies.exports.selection import Selection
from studies.lobby.options import LOBBY
from studies.models import Study
from studies.reports.plots import interval_plot
from studies.reports.results import results_of
from studies.ways_out import WayOut


def results(request: Any, study: Study) -> HttpResponse:
    tests, factor, version = (
        "tests" in request.GET,
        request.GET.get("factor", ""),
        request.GET.get("version", ""),
    )
    only = Q(is_test=tests, way_out=WayOut.DONE)
    if version:
        only &= Q(version__number=whole_number(version))
    selection = Selection(study, include_test=True, only=only, is_summary=True)
    found = results_of(selection, factor)
    designs = [each.design for each in selection.versions.values()]
    context = {
        "tests": tests,
        "factor": factor,
        "version": version,
        "factors": list(dict.fromkeys(each.name for design in designs for each in design.factors)),
        "versions": [str(each.number) for each in selection.versions.values() if each.number],
        "pooled_versions": selection.participants.values("version").order_by().distinct().count(),
        "participants": len(selection.participant_ids),
        "results": found,
        "plots": [interval_plot(title, estimates) for title, estimates in found.estimates.items()],
        "has_groups": any(step.kind == LOBBY for design in designs for step in design.steps),
    }
    return render_page(request, study, "results", "Results", context)
