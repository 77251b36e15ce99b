"""A study's pages in the admin. Each view takes the request and a study that the user may see."""

import functools
from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from parley.commands import Refused
from parley.documents import DocumentError
from studies.admin.pages import classroom, design, files, inviting, results, running
from studies.admin.prolific import bonuses, recruiting, reviewing
from studies.models import Study
from studies.sharing import studies_of

View = Callable[[Any, Study], HttpResponse]
# Each URL is named admin:study_<name>.
PAGES: dict[str, View] = {
    "design": design.overview,
    "items": files.import_items,
    "file": files.download_study,
    "pilot": running.pilot,
    "publish": design.publishing,
    "invite": inviting.invite,
    "prolific": recruiting.recruit,
    "prolific/review": reviewing.review,
    "prolific/bonuses": bonuses.bonuses,
    "pay": bonuses.bonuses,
    "class": classroom.classroom,
    "class/door": classroom.door,
    "class/debrief": classroom.debrief,
    "dashboard": running.dashboard,
    "results": results.results,
    "export": files.export,
}


def page_urls(site: admin.AdminSite) -> list[URLPattern]:
    return [
        path("import/", site.admin_view(files.import_study), name="study_import"),
        *(path(f"<int:pk>/{n}/", site.admin_view(_guarded(v)), name=f"study_{n}") for n, v in PAGES.items()),
    ]


def _guarded(page: View) -> Callable[[HttpRequest, int], HttpResponse]:
    """Check the user's rights, and show a refusal as a message."""

    @functools.wraps(page)
    def view(request: HttpRequest, pk: int) -> HttpResponse:
        is_act = request.method == "POST"
        if not request.user.has_perm("studies.change_study" if is_act else "studies.view_study"):
            raise PermissionDenied
        study = get_object_or_404(studies_of(request.user), pk=pk)
        try:
            return page(request, study)
        except (Refused, DocumentError) as error:
            messages.error(request, str(error))
            return redirect(request.get_full_path()) if is_act else redirect("admin:study_design", pk)

    return view
