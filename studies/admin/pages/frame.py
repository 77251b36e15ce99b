"""What a study's admin pages share."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parley.commands import Refused
from studies.models import Study


def render_page(
    request: HttpRequest, study: Study, name: str, title: str, context: dict[str, Any]
) -> HttpResponse:
    """Render templates/studies/admin/<name>.html under the study's tabs."""
    from studies.admin.pages import tabs_of

    frame = {"study": study, "original": study, "opts": study._meta, "tabs": tabs_of(request, study)}
    context = {**admin.site.each_context(request), **frame, "title": f"{title}: {study}", **context}
    return render(request, f"studies/admin/{name}.html", context)


def public_url(request: HttpRequest, path: str) -> str:
    """By PARLEY_BASE_URL, or else by the address at which the researcher reached the site."""
    return settings.BASE_URL + path if settings.BASE_URL else request.build_absolute_uri(path)


def whole_number(text: str | None) -> int:
    if not (text and text.strip().isdecimal() and len(text) < 10):
        raise Refused("invalid", "Enter a whole number.")
    return int(text)
