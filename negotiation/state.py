"""What a seat's browser knows. A page load and the events are both built from these functions."""

from typing import Any

from negotiation.decisions import Actor, MoveKind
from negotiation.domains.base import Outcome
from negotiation.knowledge import Fact
from negotiation.models import Move, Seat
from negotiation.panels import panels_of
from negotiation.tabs import tools_by_name


def desk_state(seat: Seat) -> dict[str, Any]:
    state = {
        "round": round_state(seat),
        "moves": [move_state(seat, move) for move in seat.session.moves.all()],
        "draft": draft_state(seat),
        "layout": layout_state(seat),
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
        "may_offer": seat.may_offer,
        "deadline": round(session.deadline.timestamp() * 1000) if session.deadline else None,
        "given_back": round(session.seconds_given_back * 1000),
        **(_talk_state(seat) if session.setup.is_free_talk else {}),
    }


def _talk_state(seat: Seat) -> dict[str, Any]:
    floor = seat.session.floor
    return {
        "may": [str(kind) for kind in seat.possible_moves],
        "standing": None if floor.proposer is None else floor.table_changed_at,
        "messages_due": floor.messages_due(seat.session.setup),
    }


def move_state(seat: Seat, move: Move) -> dict[str, Any]:
    is_mine = move.role == seat.role
    offer = move.offer if is_mine or move.kind != MoveKind.ENTER else None
    return {
        "id": move.number,
        "mine": is_mine,
        # Whether the other seat is a person, or had help, may be the very thing a study varies.
        "assisted_by": str(move.actor) if is_mine and move.actor != Actor.PERSON else None,
        "kind": str(move.kind),
        "message": move.message,
        **(offer_state(seat, offer) if offer else {"offer": None}),
    }


def draft_state(seat: Seat) -> dict[str, Any]:
    return {
        "version": seat.draft_version,
        "message": seat.draft_message,
        **offer_state(seat, seat.draft_offer),
    }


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


def offer_state(seat: Seat, offer: Outcome) -> dict[str, Any]:
    domain = seat.session.domain
    if not domain.is_whole(offer):
        return {"offer": offer, "terms": [], "utility": None, "breaches": []}
    return {
        "offer": offer,
        "terms": [list(term) for term in domain.terms_for(seat.role, offer)],
        "utility": domain.utility(seat.role, offer) if Fact.TOTAL in seat.setup.shown else None,
        "breaches": domain.breaches(seat.role, offer),
    }
