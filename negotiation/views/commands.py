"""What a person does at the desk."""

from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest
from pydantic import Field

from negotiation.actions import layout
from negotiation.actions.drafts import save_own_draft
from negotiation.actions.moves import make_move
from negotiation.actions.record import log_activity
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.state import draft_state
from negotiation.views.seats import own_seat, own_seat_alone
from parley.commands import Body, command, read_body
from parley.people.limits import limit_rate

MESSAGES_A_MINUTE = 40


class MoveBody(Body):
    seen: int
    kind: Literal["offer", "accept", "end", "say", "reject", "enter"]
    offer: dict[str, Any] | None = None
    message: str = ""


class DraftBody(Body):
    seen: int
    values: dict[str, Any] = {}
    message: str | None = None


class TabBody(Body):
    tool: str
    visible: bool | None = None
    enabled: bool | None = None
    pane: str | None = None
    position: int | None = None


class ViewBody(Body):
    view: Literal["simple", "full"]


class ActivityBody(Body):
    kind: Literal[
        "tab_viewed",
        "suggestion_used",
        "panel_opened",
        "panel_closed",
        "page_hidden",
        "page_shown",
        "confirmation_opened",
        "confirmation_cancelled",
    ]
    subject: str = Field(default="", max_length=60)


@command
def move(request: HttpRequest, session_id: UUID) -> dict[str, Any]:
    seat, body = own_seat_alone(request, session_id), read_body(request, MoveBody)
    if body.kind == MoveKind.SAY:
        limit_rate(f"say:{seat.pk}", per_minute=MESSAGES_A_MINUTE)
    decision = Decision(MoveKind(body.kind), body.offer, body.message)
    return {"number": make_move(session_id, seat.role, Actor.PERSON, body.seen, decision).number}


@command
def draft(request: HttpRequest, session_id: UUID) -> dict[str, Any]:
    seat, body = own_seat_alone(request, session_id), read_body(request, DraftBody)
    limit_rate(f"draft:{seat.pk}", per_minute=600)
    return {"draft": draft_state(save_own_draft(seat, body.seen, body.values, body.message))}


@command
def tab(request: HttpRequest, session_id: UUID) -> None:
    seat, body = own_seat(request, session_id), read_body(request, TabBody)
    limit_rate(f"layout:{seat.pk}", per_minute=240)
    if switches := body.model_dump(include={"visible", "enabled"}, exclude_none=True):
        layout.switch_tool(seat, Actor.PERSON, body.tool, **switches)
    if body.pane is not None or body.position is not None:
        layout.move_tool(seat, Actor.PERSON, body.tool, body.pane, body.position)


@command
def view(request: HttpRequest, session_id: UUID) -> None:
    seat = own_seat(request, session_id)
    limit_rate(f"layout:{seat.pk}", per_minute=240)
    layout.switch_view(seat, read_body(request, ViewBody).view)


@command
def activity(request: HttpRequest, session_id: UUID) -> None:
    seat, body = own_seat(request, session_id), read_body(request, ActivityBody)
    limit_rate(f"activity:{seat.pk}", per_minute=240)
    if seat.session.is_running:
        log_activity(seat, Actor.PERSON, "Desk", body.kind, subject=body.subject)
