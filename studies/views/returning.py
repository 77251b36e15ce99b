"""The links by which people come back for a later wave, in any browser."""

from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from parley.people.guests import guest_id_in, remember_guest
from parley.people.models import Guest
from studies.actions.enrolment import move_to_browser
from studies.models import Participant
from studies.prolific.codes import follow_up_key
from studies.prolific.models import Recruitment
from studies.steps.wave import waves_reached
from studies.views.entry import enter, unknown_link
from studies.views.prolific import return_from_prolific


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def by_return_link(request: HttpRequest, token: UUID, key: str) -> HttpResponse:
    """It takes a click, since a mail scanner would otherwise take the person's place."""
    participant = Participant.objects.filter(token=token).first()
    if not (
        participant and constant_time_compare(key, participant.return_key) and waves_reached(participant)
    ):
        return unknown_link(request)
    if participant.guest_id == (guest_id := guest_id_in(request.COOKIES)):
        return redirect(participant)
    if request.method == "POST":
        return enter(
            request, participant.study, transaction.atomic(lambda guest: move_to_browser(participant, guest))
        )
    response = render(request, "studies/returning.html", {"design": participant.design})
    if guest_id is None:
        remember_guest(response, Guest())
    return response


@never_cache
@require_http_methods(["GET", "HEAD"])
def by_follow_up(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    recruitment = Recruitment.objects.filter(study__slug=slug).first()
    if recruitment is None or not constant_time_compare(key, follow_up_key(recruitment)):
        return unknown_link(request)
    return return_from_prolific(request, recruitment)
