from uuid import UUID

from django.http import HttpRequest
from pydantic import Field, NonNegativeInt

from negotiation.views.seats import own_seat
from parley.commands import Body, command, read_body
from parley.people.limits import limit_rate
from support_agent.actions.autopilot import switch_autopilot
from support_agent.actions.chat import answer_confirmation, send_chat, stop_reply, undo_draft
from support_agent.actions.preferences import Preferences, change_preferences


class ChatBody(Body):
    text: str
    seen: NonNegativeInt | None = None
    key: str = Field(default="", max_length=64, pattern=r"^[ -~]*$")


class ConfirmationBody(Body):
    id: int
    approved: bool


class AutopilotBody(Body):
    on: bool
    driver: str | None = None


@command
def chat(request: HttpRequest, session_id: UUID) -> None:
    seat = own_seat(request, session_id)
    limit_rate(f"chat:{seat.guest_id}", per_minute=30)
    body = read_body(request, ChatBody)
    send_chat(seat, body.text, body.seen, body.key)


@command
def stop(request: HttpRequest, session_id: UUID) -> None:
    stop_reply(own_seat(request, session_id))


@command
def undo(request: HttpRequest, session_id: UUID) -> None:
    undo_draft(own_seat(request, session_id))


@command
def preferences(request: HttpRequest, session_id: UUID) -> None:
    seat, wishes = own_seat(request, session_id), read_body(request, Preferences)
    limit_rate(f"preferences:{seat.pk}", per_minute=240)
    change_preferences(seat, wishes)


@command
def confirmation(request: HttpRequest, session_id: UUID) -> None:
    seat, body = own_seat(request, session_id), read_body(request, ConfirmationBody)
    answer_confirmation(seat, body.id, approved=body.approved)


@command
def autopilot(request: HttpRequest, session_id: UUID) -> None:
    seat, body = own_seat(request, session_id), read_body(request, AutopilotBody)
    if body.on:
        limit_rate(f"autopilot:{seat.pk}", per_minute=30)
    switch_autopilot(seat, on=body.on, driver=body.driver)
