"""Piloting a study, and watching it run."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect

from parley.commands import Refused
from studies.actions.pilots import MAX_BOTS, start_pilot
from studies.actions.publishing import set_status
from studies.admin.pages.frame import render_page, whole_number
from studies.models import Study
from studies.reports.dashboard import dashboard_of
from studies.reports.pilots import pilot_report


def pilot(request: Any, study: Study) -> HttpResponse:
    if request.method == "POST":
        start_pilot(study, whole_number(request.POST.get("participants")), request.user)
        return redirect(request.path)
    latest = study.pilots.first()
    context = {"pilot": latest, "report": pilot_report(latest) if latest else None, "max_bots": MAX_BOTS}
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
