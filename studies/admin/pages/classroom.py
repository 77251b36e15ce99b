"""An instructor's page, and the two for the projector."""

from typing import Any

import segno
from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from parley.languages import speaking
from studies.admin.frame import render_page, whole_number
from studies.lobby.actions import leading
from studies.lobby.options import LobbyOptions
from studies.models import Study, Visit
from studies.reports.classroom import lobbies_of, rolls_of
from studies.reports.debrief import debriefs_of, meetings_of
from studies.views.addresses import public_url

AGENT = "agent"


def classroom(request: Any, study: Study) -> HttpResponse:
    if request.method == "POST":
        _act(request, study)
        return redirect(request.path)
    people = study.participants.filter(exit_status="", pilot=None)
    stops = Visit.objects.filter(participant__in=people, position=F("participant__position"))
    context = {
        **_address(request, study),
        "rolls": rolls_of(study),
        "whereabouts": stops.values_list("step").annotate(Count("pk")).order_by("step"),
    }
    return render_page(request, study, "classroom", "Class", context)


def door(request: Any, study: Study) -> HttpResponse:
    url = public_url(request, study.get_absolute_url())
    context = {
        **_address(request, study),
        "study": study,
        "qr_code": segno.make(url, micro=False).svg_data_uri(omitsize=True, light="#fff"),
        "url": url,
        "waiting": sum(len(roll.everybody) for roll in rolls_of(study)),
    }
    return _projected(request, study, "door", context)


def debrief(request: Any, study: Study) -> HttpResponse:
    """One round at a time, so that a later round's payoffs are not shown by mistake."""
    meetings = meetings_of(study, tests="tests" in request.GET)
    days = list(meetings.values_list("day", flat=True).order_by("-day").distinct())
    day = next(
        (each for each in days if each.isoformat() == request.GET.get("day")), days[0] if days else None
    )
    debriefs = debriefs_of(meetings, day) if day else []
    place = min(whole_number(request.GET.get("round", "0")), len(debriefs) - 1)
    context = {
        "study": study,
        "days": days,
        "day": day,
        "debriefs": debriefs,
        "debrief": debriefs[place] if debriefs else None,
        "running": meetings.filter(session__ended_at=None).count(),
        "shows_names": "names" in request.GET,
    }
    return _projected(request, study, "debrief", context)


def _projected(request: Any, study: Study, name: str, context: dict[str, Any]) -> HttpResponse:
    with speaking(study.language):
        return render(request, f"studies/projector/{name}.html", context)


def _address(request: Any, study: Study) -> dict[str, str]:
    address = public_url(request, reverse("study_join")).partition("//")[2].rstrip("/")
    return {"address": address, "code": study.join_code or leading.join_code_of(study)}


def _act(request: Any, study: Study) -> None:
    form = request.POST
    act, _, target = form.get("act", "").partition(":")
    lobby_id, _, ticket = target.partition(":")
    lobby = get_object_or_404(lobbies_of(study), pk=whole_number(lobby_id))
    match act if LobbyOptions(**lobby.step.options).led_by_instructor else None:
        case "draw":
            leading.draw(lobby)
        case "assign":
            chosen = (form.get(f"{role}-{lobby.pk}") for role in ("first", "second"))
            leading.assign(lobby, *(None if each == AGENT else whole_number(each) for each in chosen))
        case "undo":
            leading.undo(lobby, whole_number(ticket) if ticket else None)
        case "start":
            messages.success(request, f"Pairs started: {leading.start(lobby, request.user)}.")
