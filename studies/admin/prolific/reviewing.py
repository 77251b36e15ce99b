"""Submissions beside our records, and approving them."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from parley.commands import Refused
from studies.admin.frame import whole_number
from studies.admin.prolific.frame import page_of, read_now, render_section
from studies.models import Study
from studies.prolific.actions.access import recruitment_of
from studies.prolific.actions.recruiting import approve
from studies.prolific.models import Recruitment
from studies.prolific.review import cases_of


def review(request: Any, study: Study) -> HttpResponse:
    recruitment = recruitment_of(study)
    if request.method == "POST":
        action, chosen = request.POST.get("action"), set(map(whole_number, request.POST.getlist("chosen")))
        if action == "quote":
            return _ask(request, recruitment, chosen)
        if action == "refresh":
            read_now(request, recruitment)
        elif action == "approve":
            count = approve(recruitment, request.user, chosen)
            messages.success(request, f"Approvals sent: {count:,}. Prolific may take some minutes over them.")
        return redirect(request.get_full_path())
    cases = cases_of(recruitment)
    did_their_part = [case for case in cases if case.has_finished or case.was_stopped_by_us]
    context = {
        "page": page_of(request, cases),
        "awaiting": sum(case.awaits_review for case in cases),
        "with_concerns": sum(bool(case.concerns) for case in cases),
        "clear_ids": "\n".join(case.prolific_pid for case in cases if case.is_clear),
        "other_ids": "\n".join(case.prolific_pid for case in did_their_part if not case.is_clear),
    }
    return render_section(request, recruitment, "review", "Review", context)


def _ask(request: Any, recruitment: Recruitment, chosen: set[int]) -> HttpResponse:
    cases = [
        c for c in cases_of(recruitment) if c.submission and c.submission.pk in chosen and c.awaits_review
    ]
    if not cases:
        raise Refused("invalid", "Tick at least one submission that awaits review.")
    context = {
        "cases": cases,
        "total": len(cases) * recruitment.reward,
        "with_concerns": sum(bool(case.concerns) for case in cases),
    }
    return render_section(request, recruitment, "approve", "Confirm", context)
