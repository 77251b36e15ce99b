from typing import Any

from django.db.models import Q
from django.http import HttpResponse

from studies.admin.frame import render_page, whole_number
from studies.exit_statuses import ExitStatus
from studies.exports.reliability import reliabilities
from studies.exports.selection import Selection
from studies.lobby.options import LOBBY
from studies.models import Study
from studies.reports.league import leaderboard_of
from studies.reports.plots import interval_plot
from studies.reports.results import results_of
from studies.steps.league import LEAGUE
from studies.views.leaderboard import is_public


def results(request: Any, study: Study) -> HttpResponse:
    tests, factor, version = (
        "tests" in request.GET,
        request.GET.get("factor", ""),
        request.GET.get("version", ""),
    )
    only = Q(is_test=tests, exit_status=ExitStatus.DONE)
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
        "reliabilities": reliabilities(selection),
        "plots": [interval_plot(title, estimates) for title, estimates in found.estimates.items()],
        "board": leaderboard_of(study, tests=tests)
        if any(step.kind == LEAGUE for d in designs for step in d.steps)
        else None,
        "is_board_public": is_public(study.current_version),
        "has_groups": any(step.kind == LOBBY for design in designs for step in design.steps),
    }
    return render_page(request, study, "results", "Results", context)
