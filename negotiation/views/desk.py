"""The desk, its state, and the result that follows."""

from functools import cache, partial
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from negotiation.actions.moves import end_if_overdue
from negotiation.decisions import MoveKind
from negotiation.domains.base import Download
from negotiation.domains.native import share_of
from negotiation.endings import ending
from negotiation.knowledge import Fact
from negotiation.models import Seat, Session
from negotiation.pairs.actions.absence import was_left_waiting
from negotiation.pairs.seat_lost import seat_lost_page
from negotiation.panels import panels_of
from negotiation.specs import MAX_MESSAGE_LENGTH
from negotiation.state import desk_state
from negotiation.viewpoint import Viewpoint
from negotiation.views.seats import own_seat
from parley.events.actions import live_page
from parley.languages import separators


@require_safe
@never_cache
@ensure_csrf_cookie
def desk(request: HttpRequest, session_id: UUID) -> HttpResponse:
    if lost := seat_lost_page(request, session_id):
        return lost
    seat, page = _live_page(request, session_id)
    if not seat.session.is_running:
        return redirect("desk-result", session_id)
    viewpoint = Viewpoint(seat)
    context = {
        "seat": seat,
        "viewpoint": viewpoint,
        "setup": seat.session.setup,
        "panels": panels_of(seat).values(),
        "max_message_length": MAX_MESSAGE_LENGTH,
        "page": {**page, "desk": _desk_settings(viewpoint)},
    }
    return render(request, "negotiation/desk.html", context)


@require_safe
@never_cache
def state(request: HttpRequest, session_id: UUID) -> HttpResponse:
    return JsonResponse(_live_page(request, session_id)[1])


@require_safe
@never_cache
def result(request: HttpRequest, session_id: UUID) -> HttpResponse:
    if lost := seat_lost_page(request, session_id):
        return lost
    seat = own_seat(request, session_id)
    session = seat.session
    if session.is_running:
        return redirect(session)
    viewpoint = Viewpoint(seat)
    is_agreed = session.status == Session.Status.AGREED
    context = {
        "seat": seat,
        "session": session,
        "viewpoint": viewpoint,
        "last_move": viewpoint.moves[-1],
        "ending": ending(seat, viewpoint.moves),
        "terms": viewpoint.describe(session.offer) if is_agreed and session.offer else None,
        "entries": [
            (move.role == seat.role, viewpoint.describe(move.offer))
            for move in viewpoint.moves
            if move.kind == MoveKind.ENTER and move.offer and session.status == Session.Status.MISMATCHED
        ],
        "was_left_waiting": was_left_waiting(seat),
        "fixed_terms": session.domain.fixed_terms(seat.role) if is_agreed else [],
        "has_download": _agreement(session) is not None,
    }
    return render(request, "negotiation/result.html", context)


@require_safe
@never_cache
def agreement(request: HttpRequest, session_id: UUID) -> HttpResponse:
    download = _agreement(own_seat(request, session_id).session)
    if download is None:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, download.filename)}
    return HttpResponse(download.content, download.content_type, headers=headers)


def _agreement(session: Session) -> Download | None:
    is_agreed = session.status == Session.Status.AGREED
    return session.domain.agreement_download(session.offer) if is_agreed and session.offer else None


def _live_page(request: HttpRequest, session_id: UUID) -> tuple[Seat, dict[str, Any]]:
    session = own_seat(request, session_id).session
    end_if_overdue(session)
    fresh = cache(partial(own_seat, request, session_id))
    page = live_page(session.stream_id, reverse("desk-state", args=[session_id]), lambda: desk_state(fresh()))
    return fresh(), page


def _desk_settings(viewpoint: Viewpoint) -> dict[str, Any]:
    seat = viewpoint.seat
    session = seat.session
    return {
        "url": session.get_absolute_url(),
        "partner": viewpoint.partner_name,
        "scale": vars(viewpoint.scale),
        "reserved_value": viewpoint.reserved_value,
        "utility_range": viewpoint.utility_range if viewpoint.knows_total else None,
        "n_steps": viewpoint.n_steps,
        "hides_steps": Fact.STEPS not in viewpoint.facts,
        "is_free_talk": session.setup.is_free_talk,
        "closes_in_private": session.setup.closes_in_private,
        "discount": viewpoint.discount,
        "started": round(session.started_at.timestamp() * 1000),
        "issues": [
            {
                "name": issue.name,
                "description": issue.description,
                "values": list(values),
                "labels": [viewpoint.describe_value(issue, value) for value in values],
                "gains": gains,
                **({"span": issue.span.model_dump()} if issue.span else {}),
                **(
                    {"shares": [share_of(seat.role, issue, value) for value in values]} if issue.count else {}
                ),
            }
            for issue, values, _stake, _ratings, gains in viewpoint.known_issues
        ],
        "separators": separators(),
        "editor": static(session.domain.editor_module),
        "editor_settings": session.domain.editor_settings(seat.role) if viewpoint.knows_total else {},
        "panels": [static(panel.module) for panel in panels_of(seat).values()],
    }
