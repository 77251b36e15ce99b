"""A study's pages in the admin. Each view takes the request and a study that the user may see."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse

from parley.commands import Refused
from parley.documents import DocumentError
from studies.admin.pages import design, files, inviting, results, running
from studies.models import Study
from studies.prolific.admin import bonuses, recruiting, reviewing
from studies.sharing import studies_of


class Page(NamedTuple):
    # Its URL is named admin:study_<name>.
    name: str
    view: Callable[[Any, Study], HttpResponse]
    tab: str = ""


PAGES = [
    Page("design", design.overview, "Design"),
    Page("items", files.import_items),
    Page("file", files.download_study),
    Page("pilot", running.pilot, "Pilot"),
    Page("publish", design.publishing, "Publish"),
    Page("invite", inviting.invite, "Invite"),
    Page("prolific", recruiting.recruit, "Prolific"),
    Page("prolific/review", reviewing.review),
    Page("prolific/bonuses", bonuses.bonuses),
    Page("dashboard", running.dashboard, "Dashboard"),
    Page("results", results.results, "Results"),
    Page("export", files.export, "Export"),
]


def page_urls(site: admin.AdminSite) -> list[URLPattern]:
    return [
        path("import/", site.admin_view(files.import_study), name="study_import"),
        *(path(f"<int:pk>/{p.name}/", site.admin_view(_guarded(p)), name=f"study_{p.name}") for p in PAGES),
    ]


def tabs_of(request: HttpRequest, study: Study) -> list[dict[str, Any]]:
    tabs = [(page.tab, reverse(f"admin:study_{page.name}", args=[study.pk])) for page in PAGES if page.tab]
    tabs.insert(1, ("Settings", reverse("admin:studies_study_change", args=[study.pk])))
    return [{"label": label, "url": url, "is_current": request.path.startswith(url)} for label, url in tabs]


def _guarded(page: Page) -> Callable[[HttpRequest, int], HttpResponse]:
    """Check the user's rights, and show a refusal as a message."""

    @functools.wraps(page.view)
    def view(request: HttpRequest, pk: int) -> HttpResponse:
        is_act = request.method == "POST"
        if not request.user.has_perm("studies.change_study" if is_act else "studies.view_study"):
            raise PermissionDenied
        study = get_object_or_404(studies_of(request.user), pk=pk)
        try:
            return page.view(request, study)
        except (Refused, DocumentError) as error:
            messages.error(request, str(error))
            return redirect(request.get_full_path()) if is_act else redirect("admin:study_design", pk)

    return view
