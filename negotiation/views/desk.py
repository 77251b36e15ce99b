"""The desk, its state, and the result that follows."""

import time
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
from negotiation.decisions import MAX_MESSAGE_LENGTH
from negotiation.domains.base import Download
from negotiation.models import Seat, Session
from negotiation.pairs.seat_lost import seat_lost_page
from negotiation.panels import panels_of
from negotiation.state import desk_state
from negotiation.viewpoint import Viewpoint
from negotiation.views.seats import own_seat
from parley.events.actions import cursor_of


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
        "terms": viewpoint.describe(session.offer) if is_agreed and session.offer else None,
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
    cursor = cursor_of(session.stream_id)
    # Read again, so that the state is at least as new as the cursor.
    seat = own_seat(request, session_id)
    return seat, {
        "state": desk_state(seat),
        "cursor": cursor,
        "now": round(time.time() * 1000),
        "socket": f"/ws/streams/{session.stream_id}/",
        "refresh": reverse("desk-state", args=[session_id]),
    }


def _desk_settings(viewpoint: Viewpoint) -> dict[str, Any]:
    seat = viewpoint.seat
    session = seat.session
    gains = [[weight * score for score in scores] for weight, scores in viewpoint.table]
    return {
        "url": session.get_absolute_url(),
        "partner": viewpoint.partner_name,
        "reserved_value": seat.reserved_value,
        "utility_range": viewpoint.utility_range,
        "n_steps": session.setup.n_steps,
        "issues": [
            {
                "name": issue.name,
                "description": issue.description,
                "values": list(issue.values),
                "labels": [viewpoint.describe_value(issue, value) for value in issue.values],
                "gains": gains[index] if gains else None,
            }
            for index, issue in enumerate(viewpoint.issues)
        ],
        "editor": static(session.domain.editor_module),
        "editor_settings": session.domain.editor_settings(seat.role),
        "panels": [static(panel.module) for panel in panels_of(seat).values()],
    }
