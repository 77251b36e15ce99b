"""What the Prolific pages of a study share."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.urls import reverse

from studies.admin.frame import render_page
from studies.prolific.actions.access import client_for, may_act
from studies.prolific.actions.following import poll
from studies.prolific.models import Recruitment

SECTIONS = {"prolific": "Recruit", "prolific/review": "Review", "prolific/bonuses": "Bonuses"}
# A form with a tick for each row must stay below Django's limit of 1,000 fields.
ROWS_ON_A_PAGE = 500


def render_section(
    request: Any, recruitment: Recruitment, template: str, title: str, context: dict[str, Any]
) -> HttpResponse:
    study = recruitment.study
    frame = {
        "recruitment": recruitment,
        "may_act": may_act(request.user, recruitment) and request.user.has_perm("studies.change_study"),
        "sections": [
            (label, reverse(f"admin:study_{name}", args=[study.pk])) for name, label in SECTIONS.items()
        ],
    }
    return render_page(request, study, f"prolific/{template}", title, frame | context)


def page_of(request: Any, rows: Sequence[Any]) -> Page[Any]:
    return Paginator(rows, ROWS_ON_A_PAGE).get_page(request.GET.get("page"))


def read_now(request: Any, recruitment: Recruitment) -> None:
    client_for(request.user, recruitment)
    poll(recruitment, in_full=True)
    if not recruitment.error:
        messages.success(request, "This is what Prolific says now.")
