"""The links to send out."""

import csv
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from parley.analysis.spreadsheets import as_text
from parley.commands import Refused
from studies.actions.links import MAX_LINKS_AT_ONCE, make_links
from studies.actions.log import log_act
from studies.admin.frame import render_page, whole_number
from studies.models import Study, Visit
from studies.prolific.actions.access import recruitment_of
from studies.prolific.codes import LINK_QUERY, follow_up_code, follow_up_key
from studies.steps.wave import Wave, opening_times
from studies.views.addresses import public_url

MOST_LISTED = 100


def invite(request: Any, study: Study) -> HttpResponse:
    typed = request.POST.get("labels", "")
    if request.method == "POST":
        try:
            labels = [line.strip() for line in typed.splitlines() if line.strip()]
            labels = labels or [""] * min(whole_number(request.POST.get("count")), MAX_LINKS_AT_ONCE + 1)
            messages.success(request, f"Personal links made: {len(make_links(study, labels, request.user))}.")
            return redirect(request.path)
        except Refused as refusal:
            messages.error(request, str(refusal))
    if "waiting" in request.GET:
        return _waiting_as_csv(request, study)
    links = [
        (link, public_url(request, link.get_absolute_url()))
        for link in study.links.select_related("participant")
    ]
    if "download" in request.GET:
        rows = ([as_text(link.label), url, int(link.participant is not None)] for link, url in links)
        return _as_csv(f"{study.slug}-links.csv", ["label", "link", "is_used"], rows)
    context = {
        "url": public_url(request, study.get_absolute_url()),
        "has_base_url": bool(settings.BASE_URL),
        "links": links[-MOST_LISTED:],
        "link_count": len(links),
        "typed": typed,
        **_waves(request, study),
    }
    return render_page(request, study, "invite", "Invite", context)


def _waves(request: Any, study: Study) -> dict[str, Any]:
    steps = study.current_version.design.steps if study.current_version else ()
    if not (names := [step.name for step in steps if step.kind == Wave.name]):
        return {}
    recruitment = recruitment_of(study)
    path = reverse("study_follow_up", args=[study.slug, follow_up_key(recruitment)])
    return {
        "waves": [(name, follow_up_code(recruitment, name).text) for name in names],
        "follow_up_url": f"{public_url(request, path)}?{LINK_QUERY}",
    }


def _waiting_as_csv(request: Any, study: Study) -> HttpResponse:
    if not request.user.has_perm("studies.change_study"):
        raise PermissionDenied
    log_act(study, request.user, "exported_outside_ids")
    people = study.participants.filter(is_test=False, exit_status="")
    visits = Visit.objects.filter(participant__in=people, position=F("participant__position"))
    rows = []
    for visit in visits.prefetch_related("participant__version"):
        person = visit.participant
        if (step := person.design.step_named(visit.step)).kind == Wave.name:
            times = (at.isoformat(timespec="seconds") for at in opening_times(visit, step))
            rows.append(
                [
                    person.code,
                    as_text(person.outside_id),
                    step.name,
                    *times,
                    public_url(request, person.return_path),
                ]
            )
    return _as_csv(
        f"{study.slug}-waiting.csv",
        ["participant", "outside_id", "wave", "opens_at", "closes_at", "link"],
        rows,
    )


def _as_csv(name: str, header: list[str], rows: Iterable[list[Any]]) -> HttpResponse:
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    csv.writer(response).writerows([header, *rows])
    return response
