"""What an outside agent sends and is sent. Its docstrings and descriptions are the API's manual."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from ninja import Field, Schema
from pydantic import ConfigDict

from negotiation.decisions import MoveKind
from negotiation.domains.base import Outcome
from negotiation.models import AgentSeat, Move, Session
from negotiation.specs import MAX_MESSAGE_LENGTH, MAX_STEPS
from negotiation.viewpoint import IssueKnown, Viewpoint

Kind = Literal["offer", "accept", "end", "say", "reject", "enter"]


class NewSession(Schema):
    """A practice round against a strategy."""

    model_config = ConfigDict(extra="forbid")

    scenario: str = Field(max_length=100, examples=["job-offer"], description="Its slug.")
    partner: str = Field("Linear", max_length=60, examples=["Linear"])
    n_steps: int = Field(10, ge=1, le=MAX_STEPS, description="The most offers that each side can make.")
    role: int = Field(0, ge=0, le=1)
    opens: bool = Field(True, description="Whether you make the first offer.")
    protocol: Literal["alternating", "free_talk"] = "alternating"


class NewMove(Schema):
    model_config = ConfigDict(extra="forbid")

    seen: int = Field(ge=0, le=1_000_000, description="The session's `seen` when you decided.")
    kind: Kind | Literal["wait"] = Field(
        description="One of `possible_moves`. In free talk, `wait` leaves a message unanswered."
    )
    offer: dict[str, Any] | None = Field(
        None, description="For `offer` and `enter`: a value for each issue, by its name."
    )
    text: str | None = Field(None, max_length=MAX_MESSAGE_LENGTH)


class IssueSeen(Schema):
    """It has `options`, or is any number from `low` to `high` in steps of `step`."""

    name: str
    description: str
    options: list[Any] | None = None
    low: float | None = None
    high: float | None = None
    step: float | None = None
    payoffs: list[float] | None = Field(
        description="What each option adds to your utility, or what `low` and `high` do, with a line between."
    )


class MoveSeen(Schema):
    by: Literal["you", "partner"]
    kind: Kind
    offer: dict[str, Any] | None
    text: str
    utility: float | None = Field(description="The offer's, to you.")
    relative_time: float = Field(description="When its turn began.")


class SessionSeen(Schema):
    """A negotiation as your seat may know it. A utility of 1 is 100 points. What a study hides is null."""

    id: UUID
    status: str = Field(description=f"One of: {', '.join(Session.Status.values)}.")
    is_my_turn: bool
    seen: int = Field(description="The number of moves so far.")
    possible_moves: list[Kind]
    protocol: Literal["alternating", "free_talk"]
    title: str
    story: str
    role: str
    brief: str
    hard_limits: list[str]
    issues: list[IssueSeen]
    reserved_value: float | None = Field(description="Your utility with no deal.")
    discount: float = Field(description="A result is multiplied by this to the power of `relative_time`.")
    n_steps: int | None
    deadline: datetime | None
    relative_time: float = Field(description="From 0 to 1, when this turn began.")
    moves: list[MoveSeen]
    standing_offer: dict[str, Any] | None = Field(description="The partner's offer, while you can answer it.")
    agreement: dict[str, Any] | None
    utility: float | None = Field(description="Your result, once it has ended.")


class Turns(Schema):
    sessions: list[SessionSeen]


def session_seen(held: AgentSeat) -> dict[str, Any]:
    seat = held.seat
    session, view = seat.session, Viewpoint(seat, of_assistant=seat.setup.partner is None)
    # Only a program fails, which would say what the other side is.
    has_other_failed = session.status == Session.Status.PARTNER_FAILED and view.moves[-1].role != seat.role
    return {
        "id": held.pk,
        "status": Session.Status.STOPPED if has_other_failed else session.status,
        "is_my_turn": seat.has_turn or held.asked_at == session.move_count,
        "seen": session.move_count,
        "possible_moves": seat.possible_moves,
        "protocol": session.setup.protocol,
        "title": session.title,
        "story": view.story,
        "role": view.role.name,
        "brief": view.brief,
        "hard_limits": view.hard_limits,
        "issues": list(map(_issue_seen, view.known_issues)),
        "reserved_value": view.reserved_value,
        "discount": view.discount,
        "n_steps": view.n_steps,
        "deadline": session.deadline,
        "relative_time": session.relative_time(session.turn_started_at),
        "moves": [
            _move_seen(view, move)
            for move in view.moves
            if move.role is not None and move.kind != MoveKind.FAILURE
        ],
        "standing_offer": view.partner_offer,
        "agreement": session.offer if session.status == Session.Status.AGREED else None,
        "utility": seat.discounted_utility if view.knows_total else None,
    }


def _issue_seen(known: IssueKnown) -> dict[str, Any]:
    issue = known.issue
    values = issue.span.model_dump(exclude={"unit"}) if issue.span else {"options": list(known.values)}
    return {"name": issue.name, "description": issue.description, "payoffs": known.gains, **values}


def _move_seen(view: Viewpoint, move: Move) -> dict[str, Any]:
    offer: Outcome | None = move.offer
    return {
        "by": "you" if move.role == view.seat.role else "partner",
        "kind": move.kind,
        "offer": offer,
        "text": move.message,
        "utility": view.worth(offer),
        "relative_time": move.turn_relative_time,
    }
