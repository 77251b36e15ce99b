"""Piloting a study, and watching it run."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect

from parley.commands import Refused
from parley.llm.models import LanguageModel
from studies.actions.pilots import MAX_BOTS, start_pilot
from studies.actions.publishing import set_status
from studies.admin.frame import render_page, whole_number
from studies.design.simulation import PERSONAS
from studies.models import Study
from studies.reports.dashboard import dashboard_of
from studies.reports.pilots import pilot_report
from studies.reports.power import findings_of
from studies.simulating.choosing import simulation_from


def pilot(request: Any, study: Study) -> HttpResponse:
    if request.method == "POST":
        simulation = simulation_from(
            *(request.POST.get(name, "") for name in ("model", "personas", "effect", "size"))
        )
        start_pilot(study, whole_number(request.POST.get("participants")), request.user, simulation)
        return redirect(request.path)
    latest = study.pilots.first()
    report = pilot_report(latest) if latest else None
    context = {
        "pilot": latest,
        "report": report,
        "findings": list(findings_of(latest)) if latest and report and not report.is_running else [],
        "max_bots": MAX_BOTS,
        "models": LanguageModel.objects.values_list("name", flat=True),
        "personas": "\n".join(PERSONAS),
        "levels": [
            f"{factor.name}={level.name}" for factor in study.factors.all() for level in factor.levels.all()
        ],
    }
    return render_page(request, study, "pilot", "Pilot", context)


def dashboard(request: Any, study: Study) -> HttpResponse:
    if request.method == "POST":
        if request.POST.get("status") not in Study.Status.values:
            raise Refused("invalid", "A study can be open, paused or closed.")
        set_status(study, Study.Status(request.POST["status"]), request.user)
        return redirect(request.get_full_path())
    tests = "tests" in request.GET
    return render_page(
        request, study, "dashboard", "Dashboard", {"tests": tests, **dashboard_of(study, tests=tests)}
    )
