"""The links by which people enter a study."""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from parley.commands import Refused
from parley.people.guests import ensure_guest, guest_id_in, remember_guest
from parley.people.models import Guest
from studies.actions.enrolment import Arrival, enrol, enrol_by_link, identity_of
from studies.exit_statuses import Refusal
from studies.models import Participant, PersonalLink, Study
from studies.views.cookies import cookie_handshake
from studies.views.endings import message_page, refusal_page
from studies.views.parameters import has_overlong_parameter, kept_parameters
from studies.views.prolific import enter_from_prolific, is_from_prolific

MAX_OUTSIDE_ID = 200
# Such as %SURVEY_CODE%, ${e://Field/id}, {{id}}, [%id%] and <id>.
PLACEHOLDER = re.compile(r"^%.+%$|[{}]|^\[.+\]$|^<.+>$")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def by_public_link(request: HttpRequest, slug: str) -> HttpResponse:
    study = Study.objects.filter(slug=slug).first()
    if study is None or has_overlong_parameter(request, study):
        return unknown_link(request)
    if is_from_prolific(request):
        return enter_from_prolific(request, study)
    ids = {value.strip() for name, values in request.GET.lists() if name.lower() == "id" for value in values}
    outside_id = max(ids, default="")
    if len(ids) > 1 or len(outside_id) > MAX_OUTSIDE_ID or not outside_id.isprintable():
        return unknown_link(request)
    if ids and (not outside_id or PLACEHOLDER.search(outside_id)):
        text = _(
            "The site that sent you did not fill in your id. Open it from there, or tell the researcher."
        )
        return message_page(request, _("This link is incomplete"), text, status=400)
    if outside_id and request.method != "POST":
        return _welcome(
            request, study, study.participants.filter(identity=identity_of(study, outside_id)).first()
        )
    kept = kept_parameters(request, study)
    return enter(
        request,
        study,
        lambda guest: enrol(
            study,
            Arrival(guest, "public_link", outside_id, may_share_browser=bool(outside_id), parameters=kept),
        ),
    )


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def by_personal_link(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    links = PersonalLink.objects.filter(study__slug=slug, token=token) if token.isalnum() else None
    link = links.first() if links is not None else None
    if link is None or has_overlong_parameter(request, link.study):
        return unknown_link(request)
    if is_from_prolific(request):
        return enter_from_prolific(request, link.study, link)
    if request.method == "POST":
        return enter(
            request,
            link.study,
            lambda guest: enrol_by_link(link, guest, kept_parameters(request, link.study)),
        )
    return _welcome(request, link.study, link.participant)


def enter(request: HttpRequest, study: Study, admit: Callable[[Guest], Participant]) -> HttpResponse:
    if response := cookie_handshake(request):
        return response
    try:
        return redirect(admit(ensure_guest(request)))
    except Refused as refusal:
        return refusal_page(request, study, Refusal(refusal.code))


def _welcome(request: HttpRequest, study: Study, known: Participant | None) -> HttpResponse:
    """A link that names somebody takes a click, since mail scanners open links and would use it up."""
    guest_id = guest_id_in(request.COOKIES)
    if known:
        is_here = known.guest_id in (None, guest_id)
        return redirect(known) if is_here else refusal_page(request, study, Refusal.TAKEN_PART)
    if study.current_version is None:
        return refusal_page(request, study, Refusal.CLOSED)
    is_shared = guest_id is not None and study.participants.filter(guest=guest_id, is_test=False).exists()
    response = render(
        request, "studies/welcome.html", {"design": study.current_version.design, "is_shared": is_shared}
    )
    if guest_id is None:
        remember_guest(response, Guest())
    return response


def unknown_link(request: HttpRequest) -> HttpResponse:
    text = _("Check that you copied the whole link, or ask the researcher for a new one.")
    return message_page(request, _("This link leads to no study"), text, status=404)
