"""What a study's admin pages share."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from parley.commands import Refused
from studies.lobby.options import LOBBY
from studies.models import Study

TABS = [
    "design",
    "settings",
    "pilot",
    "publish",
    "invite",
    "prolific",
    "class",
    "dashboard",
    "pay",
    "results",
    "export",
]


def tabs_of(request: HttpRequest, study: Study) -> list[dict[str, Any]]:
    tabs = [tab for tab in TABS if tab != "class" or study.steps.filter(kind=LOBBY).exists()]
    names = {tab: "studies_study_change" if tab == "settings" else f"study_{tab}" for tab in tabs}
    urls = {tab.title(): reverse(f"admin:{name}", args=[study.pk]) for tab, name in names.items()}
    return [
        {"label": tab, "url": url, "is_current": request.path.startswith(url)} for tab, url in urls.items()
    ]


def render_page(
    request: HttpRequest, study: Study, name: str, title: str, context: dict[str, Any]
) -> HttpResponse:
    """Render templates/studies/admin/<name>.html under the study's tabs."""
    frame = {"study": study, "original": study, "opts": study._meta, "tabs": tabs_of(request, study)}
    context = {**admin.site.each_context(request), **frame, "title": f"{title}: {study}", **context}
    return render(request, f"studies/admin/{name}.html", context)


def whole_number(text: str | None) -> int:
    if not (text and text.strip().isdecimal() and len(text) < 10):
        raise Refused("invalid", "Enter a whole number.")
    return int(text)
