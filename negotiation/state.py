"""What a seat's browser knows. A page load and the events are both built from these functions."""

from typing import Any

from negotiation.decisions import Actor
from negotiation.domains.base import Outcome
from negotiation.models import Activity, Move, Seat
from negotiation.panels import panels_of
from negotiation.tools.registry import tools_by_name

NOTICE = "notice"


def desk_state(seat: Seat) -> dict[str, Any]:
    state = {
        "round": round_state(seat),
        "moves": [move_state(seat, move) for move in seat.session.moves.all()],
        "draft": draft_state(seat),
        "layout": layout_state(seat),
        "notices": [notice_state(n) for n in seat.session.activities.filter(role=seat.role, kind=NOTICE)],
    }
    for panel in panels_of(seat).values():
        state.update(panel.state(seat))
    return state


def round_state(seat: Seat) -> dict[str, Any]:
    session = seat.session
    return {
        "status": str(session.status),
        "moves_made": session.move_count,
        "my_turn": seat.has_turn,
        "may_offer": session.may_offer,
        "deadline": round(session.deadline.timestamp() * 1000) if session.deadline else None,
    }


def move_state(seat: Seat, move: Move) -> dict[str, Any]:
    is_mine = move.role == seat.role
    return {
        "id": move.number,
        "mine": is_mine,
        # Whether the other seat is a person, or had help, may be the very thing a study varies.
        "assisted_by": str(move.actor) if is_mine and move.actor != Actor.PERSON else None,
        "kind": str(move.kind),
        "message": move.message,
        **(_offer_state(seat, move.offer) if move.offer else {"offer": None}),
    }


def draft_state(seat: Seat) -> dict[str, Any]:
    return {
        "version": seat.draft_version,
        "message": seat.draft_message,
        **_offer_state(seat, seat.draft_offer),
    }


def notice_state(notice: Activity) -> dict[str, Any]:
    return {"id": notice.pk, "text": notice.value["text"]}


def layout_state(seat: Seat) -> dict[str, Any]:
    tools = tools_by_name()
    return {
        "view": seat.view,
        "tools": [
            {
                **tab,
                "title": str(tools[tab["name"]].title),
                "may_arrange": is_persons_to_arrange(seat, tab),
                "follows_moves": tools[tab["name"]].follows_moves,
                "revision": _revision(seat, tab["name"]),
            }
            for tab in seat.layout
            if tab["name"] in tools
        ],
    }


def is_persons_to_arrange(seat: Seat, tab: dict[str, Any]) -> bool:
    """A simple view may be a treatment: there a person has only what is shown, or their agent touched."""
    return seat.view == "full" or tab["visible"] or tab.get("was_arranged", False)


def _revision(seat: Seat, tool: str) -> int:
    return seat.tool_data.get(tool, {}).get("revision", 0)


def _offer_state(seat: Seat, offer: Any) -> dict[str, Any]:
    domain = seat.session.domain
    outcome: Outcome = offer
    return {
        "offer": outcome,
        "terms": [list(term) for term in domain.describe(outcome)],
        "utility": domain.utility(seat.role, outcome),
        "breaches": domain.breaches(seat.role, outcome),
    }
