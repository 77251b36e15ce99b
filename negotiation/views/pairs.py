"""The invitation's pages, and a pair's sign of life."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from negotiation.bundling import PLAYGROUND_SCOPE
from negotiation.pairs.actions import invitations
from negotiation.pairs.models import Attendance, Invitation
from negotiation.pairs.rules import AbsenceRule, paired
from negotiation.specs import SessionSetup
from negotiation.views.playground import PlaygroundForm, playground_seat
from negotiation.views.seats import own_seat
from parley.commands import Refused, command
from parley.events.actions import live_page
from parley.live.absence import note_here
from parley.people.guests import ensure_guest, guest_id_in, remember_guest
from parley.people.limits import limit_arrivals, limit_rate
from parley.people.models import Ownership
from parley.people.playground import playground_required

PLAYGROUND_RULE = AbsenceRule(grace_seconds=180)


@require_POST
@playground_required
def invite(request: HttpRequest) -> HttpResponse:
    form = PlaygroundForm(request)
    if form.is_valid():
        try:
            return _invite(request, form)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "negotiation/playground.html", {"form": form})


def _invite(request: HttpRequest, form: PlaygroundForm) -> HttpResponse:
    limit_arrivals(request)
    host, role, setup = ensure_guest(request), int(form.cleaned_data["role"]), form.setup()
    limit_rate(f"start:{host.pk}", per_minute=30)
    people = {role: setup.seats[role], 1 - role: playground_seat(form.cleaned_data["view"], False)}
    seats = tuple(paired(people[each], PLAYGROUND_RULE) for each in (0, 1))
    ownership = Ownership(request.user.pk if request.user.is_staff else None, PLAYGROUND_SCOPE)
    response = redirect(invitations.invite(setup.model_copy(update={"seats": seats}), host, role, ownership))
    remember_guest(response, host)
    return response


@never_cache
def invitation(request: HttpRequest, invitation_id: UUID) -> HttpResponse:
    """Joining takes a click, since chat apps open links to preview them."""
    found, guest_id = Invitation.objects.filter(pk=invitation_id).first(), guest_id_in(request.COOKIES)
    if found is None:
        return _closed(request, _("This link leads to no invitation. It may have expired."), status=404)
    if found.session and guest_id and found.session.seats.filter(guest_id=guest_id).exists():
        return redirect(found.session)
    if reason := invitations.why_closed(found):
        return _closed(request, reason, status=410)
    is_host = guest_id == found.host_id
    if request.method == "POST" and not is_host:
        guest = ensure_guest(request)
        try:
            response = redirect(invitations.accept(found, guest))
        except Refused as refusal:
            return _closed(request, str(refusal), status=410)
        remember_guest(response, guest)
        return response
    scenario = SessionSetup.model_validate(found.frozen_setup).scenario
    context = {
        "scenario": scenario,
        "role": scenario.roles[found.host_role if is_host else 1 - found.host_role],
        "link": request.build_absolute_uri(found.get_absolute_url()),
        "page": _live_page(found) if is_host else None,
    }
    return render(request, "negotiation/pairs/invitation.html", context)


@require_safe
@never_cache
def invitation_state(request: HttpRequest, invitation_id: UUID) -> HttpResponse:
    if (guest_id := guest_id_in(request.COOKIES)) is None:
        raise Http404
    return JsonResponse(_live_page(get_object_or_404(Invitation, pk=invitation_id, host_id=guest_id)))


@command
def here(request: HttpRequest, session_id: UUID) -> None:
    """On a network that blocks sockets, this is the only sign of life."""
    seat = own_seat(request, session_id)
    limit_rate(f"here:{seat.pk}", per_minute=60)
    note_here(Attendance.objects.filter(session_id=session_id, role=seat.role))


def _live_page(found: Invitation) -> dict[str, Any]:
    def state() -> dict[str, Any]:
        found.refresh_from_db()
        return {"go": found.session.get_absolute_url() if found.session else None}

    return live_page(found.stream_id, reverse("invitation-state", args=[found.pk]), state)


def _closed(request: HttpRequest, reason: str, *, status: int) -> HttpResponse:
    context = {"heading": _("You cannot join"), "text": reason, "next_url": reverse("playground")}
    return render(request, "negotiation/pairs/message.html", context, status=status)
