"""A participant's one page, which shows wherever they are."""

import functools
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from parley.people.guests import guest_id_in
from studies.actions.erasure import withdraw
from studies.actions.progress import current_place, note_seen, save_draft, submit
from studies.models import Participant
from studies.steps import kind_of
from studies.steps.base import Place
from studies.views.endings import message_page, way_out_page
from studies.ways_out import WayOut

ParticipantView = Callable[[HttpRequest, Participant], HttpResponse]


def for_participant(view: ParticipantView) -> Callable[[HttpRequest, UUID], HttpResponse]:
    """Let in the participant's own browser alone. An erased participant has none, and nothing to show."""

    @never_cache
    @functools.wraps(view)
    def respond(request: HttpRequest, token: UUID) -> HttpResponse:
        participant = Participant.objects.select_related("study", "version").filter(token=token).first()
        if participant is None or participant.guest_id not in (None, guest_id_in(request.COOKIES)):
            text = _("To carry on, open the study in the browser where you began it.")
            return message_page(request, _("This page is not open here"), text, status=404)
        return view(request, participant)

    return respond


@for_participant
def page(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        turn = request.POST.get("turn", "")
        place = submit(participant, turn, request.POST)
        has_stayed = place and place.visit.turn == turn
        return redirect(kind_of(place.step).url_after_submit(place) if place and has_stayed else participant)
    place = current_place(participant)
    if place is None:
        participant.refresh_from_db()
        return way_out_page(request, participant)
    note_seen(participant)
    kind = kind_of(place.step)
    context = {
        "participant": place.participant,
        "design": participant.design,
        "stop": place.stop,
        "step": place.step,
        "visit": place.visit,
        # Rounded, so that a step for some conditions only does not show in a count.
        "progress": round(20 * place.visit.position / len(place.participant.plan)) * 5,
        "is_last": place.visit.position + 1 == len(place.participant.plan),
        "notices": _notices(place),
    }
    return render(request, kind.template, context | kind.context(place))


@require_POST
@for_participant
def draft(request: HttpRequest, participant: Participant) -> HttpResponse:
    save_draft(participant, request.POST.get("turn", ""), request.POST)
    return HttpResponse(status=204)


@require_POST
@for_participant
def pulse(request: HttpRequest, participant: Participant) -> HttpResponse:
    """An open page asks every few seconds whether it is still current, and so shows that it is open."""
    place = current_place(participant)
    note_seen(participant)
    state: dict[str, Any] = (
        {"turn": place.visit.turn, "notices": _notices(place)} if place else {"turn": None}
    )
    return JsonResponse(state)


@for_participant
def withdrawal(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        withdraw(participant)
    elif participant.way_out != WayOut.WITHDRAWN:
        return render(
            request, "studies/withdraw.html", {"participant": participant, "design": participant.design}
        )
    return redirect(participant)


def _notices(place: Place) -> list[str]:
    """Messages stay through the next stop too, in case the person moved on before one arrived."""
    recent = place.participant.acts.filter(kind="messaged", position__gte=place.visit.position - 1)
    return [act.value["text"] for act in recent]
