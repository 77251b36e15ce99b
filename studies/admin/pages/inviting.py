"""The links to send out."""

import csv
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from parley.commands import Refused
from studies.actions.links import MAX_LINKS_AT_ONCE, make_links
from studies.admin.pages.frame import public_url, render_page, whole_number
from studies.exports.writing import as_text
from studies.models import Study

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
    links = [
        (link, public_url(request, link.get_absolute_url()))
        for link in study.links.select_related("participant")
    ]
    if "download" in request.GET:
        return _as_csv(study, links)
    context = {
        "url": public_url(request, study.get_absolute_url()),
        "has_base_url": bool(settings.BASE_URL),
        "links": links[-MOST_LISTED:],
        "link_count": len(links),
        "typed": typed,
    }
    return render_page(request, study, "invite", "Invite", context)


def _as_csv(study: Study, links: list[Any]) -> HttpResponse:
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{study.slug}-links.csv") or ""
    writer = csv.writer(response)
    writer.writerow(["label", "link", "is_used"])
    writer.writerows([as_text(link.label), url, int(link.participant is not None)] for link, url in links)
    return response
