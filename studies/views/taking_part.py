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

from parley.commands import Refused
from parley.live.views import unread_notices
from parley.people.guests import guest_id_in
from parley.people.limits import limit_rate
from studies.actions.erasure import withdraw
from studies.actions.progress import current_step, note_seen, save_draft, submit
from studies.design.panels import MAX_LINK_LENGTH
from studies.exit_statuses import ExitStatus
from studies.lobby.options import LOBBY
from studies.models import Participant
from studies.pay.models import Bonus
from studies.piping.values import Variables
from studies.step_kind import CurrentStep, kind_of
from studies.views.addresses import public_url
from studies.views.endings import exit_page, message_page, onward_link

ParticipantView = Callable[[HttpRequest, Participant], HttpResponse]


def for_participant(view: ParticipantView) -> Callable[[HttpRequest, UUID], HttpResponse]:
    """Let in the participant's own browser alone. An erased participant has none, and nothing to show."""

    @never_cache
    @functools.wraps(view)
    def respond(request: HttpRequest, token: UUID) -> HttpResponse:
        participant = next(iter(Participant.objects.filter(token=token).order_by()), None)
        if participant is None or participant.guest_id not in (None, guest_id_in(request.COOKIES)):
            text = _("To carry on, open the study in the browser where you began it.")
            return message_page(request, _("This page is not open here"), text, status=404)
        return view(request, participant)

    return respond


@for_participant
def page(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        turn = request.POST.get("turn", "")
        current = submit(participant, turn, request.POST)
        if current is None:
            return redirect(_after_leaving(participant))
        has_stayed = turn.partition(".")[0] == str(current.visit.position)
        return redirect(kind_of(current.step).url_after_submit(current) if has_stayed else participant)
    current = current_step(participant)
    if current is None:
        participant.refresh_from_db()
        return exit_page(request, participant)
    note_seen(participant)
    return render(request, kind_of(current.step).template, page_context(current, public_url(request, "")))


def page_context(current: CurrentStep, site: str) -> dict[str, Any]:
    participant = current.participant
    context = {
        "participant": current.participant,
        "design": participant.design,
        "planned": current.planned,
        "step": current.step,
        "visit": current.visit,
        "values": Variables(current.participant, current, site=site),
        # Rounded, so that a step for some conditions only does not show in a count.
        "progress": round(20 * current.visit.position / len(current.participant.plan)) * 5,
        # Others may be waiting for a member of a group, who must hear of it soon.
        "pulse_ms": 3000 if _has_group(current) else 15_000,
        "is_last": current.visit.position + 1 == len(current.participant.plan),
    }
    return context | kind_of(current.step).context(current)


def _has_group(current: CurrentStep) -> bool:
    """Nobody gets past a lobby without one."""
    return any(planned.step.kind == LOBBY for planned in current.participant.plan[: current.visit.position])


def _after_leaving(participant: Participant) -> str:
    """Somebody who has just finished goes straight on, unless their last page has something to tell them."""
    had_left = bool(participant.exit_status)
    participant.refresh_from_db()
    has_more = (
        participant.is_test
        or participant.design.rules.completion_text
        or hasattr(participant, "bonus")
        or hasattr(participant, "prolific_entry")
    )
    goes_on = participant.exit_status == ExitStatus.DONE and not (had_left or has_more)
    link = onward_link(participant, ExitStatus.DONE) if goes_on else ""
    # Django refuses to redirect to a very long link, which the page's button can still hold.
    return link if 0 < len(link) <= MAX_LINK_LENGTH else participant.get_absolute_url()


page.withdrawal_url_name = "study_withdraw"  # type: ignore[attr-defined]


@require_POST
@for_participant
def draft(request: HttpRequest, participant: Participant) -> HttpResponse:
    try:
        limit_rate(f"autosave:{participant.pk}", per_minute=240)
    except Refused:
        return HttpResponse(status=429)
    save_draft(participant, request.POST.get("turn", ""), request.POST)
    return HttpResponse(status=204)


@require_POST
@for_participant
def pulse(request: HttpRequest, participant: Participant) -> HttpResponse:
    """An open page asks every few seconds whether it is still current, and so shows that it is open."""
    current = current_step(participant)
    note_seen(participant)
    return JsonResponse({"turn": current and current.visit.turn, "notices": unread_notices(request).count()})


@for_participant
def withdrawal(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        # Their id is about to go, so this answer alone can hold their link.
        onward = onward_link(participant, ExitStatus.WITHDRAWN)
        withdraw(participant)
        if onward:
            participant.refresh_from_db()
            return exit_page(request, participant, onward)
    elif participant.exit_status != ExitStatus.WITHDRAWN:
        owed = Bonus.objects.filter(participant=participant, paid_at=None, cents__gt=0).first()
        context = {"participant": participant, "design": participant.design, "owed": owed}
        return render(request, "studies/withdraw.html", context)
    return redirect(participant)
