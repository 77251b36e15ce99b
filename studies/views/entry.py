"""The links by which people enter a study."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from parley.commands import Refused
from parley.people.guests import ensure_guest, guest_id_in, remember_guest
from parley.people.models import Guest
from studies.actions.enrolment import Arrival, enrol, enrol_by_link
from studies.models import Participant, PersonalLink, Study
from studies.prolific.views import enter_from_prolific, is_from_prolific
from studies.views.cookies import cookie_handshake
from studies.views.endings import message_page, refusal_page
from studies.ways_out import Refusal

MAX_OUTSIDE_ID = 200


@never_cache
@require_safe
def by_public_link(request: HttpRequest, slug: str) -> HttpResponse:
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        return _unknown_link(request)
    if is_from_prolific(request):
        return enter_from_prolific(request, study)
    outside_id = request.GET.get("id", "").strip()
    if len(outside_id) > MAX_OUTSIDE_ID or not outside_id.isprintable():
        return _unknown_link(request)
    return enter(request, study, lambda guest: enrol(study, Arrival(guest, "public_link", outside_id)))


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def by_personal_link(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    """It takes a click, since mail scanners open links and would use this one up."""
    links = PersonalLink.objects.filter(study__slug=slug, token=token) if token.isalnum() else None
    link = links.first() if links is not None else None
    if link is None:
        return _unknown_link(request)
    if is_from_prolific(request):
        return enter_from_prolific(request, link.study, link)
    if request.method == "POST":
        return enter(request, link.study, lambda guest: enrol_by_link(link, guest))
    if link.participant is None:
        version = link.study.current_version
        if version is None:
            return refusal_page(request, link.study, Refusal.CLOSED)
        response = render(request, "studies/welcome.html", {"design": version.design})
        if guest_id_in(request.COOKIES) is None:
            remember_guest(response, Guest())
        return response
    if link.participant.guest_id in (None, guest_id_in(request.COOKIES)):
        return redirect(link.participant)
    return refusal_page(request, link.study, Refusal.TAKEN_PART)


def enter(request: HttpRequest, study: Study, admit: Callable[[Guest], Participant]) -> HttpResponse:
    if response := cookie_handshake(request):
        return response
    try:
        return redirect(admit(ensure_guest(request)))
    except Refused as refusal:
        return refusal_page(request, study, Refusal(refusal.code))


def _unknown_link(request: HttpRequest) -> HttpResponse:
    text = _("Check that you copied the whole link, or ask the researcher for a new one.")
    return message_page(request, _("This link leads to no study"), text, status=404)
