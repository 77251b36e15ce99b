"""The research record beside the moves: activity, and flags for departures from the design."""

from typing import Any
from uuid import UUID

from django.db import transaction

from negotiation.actions.locks import lock_session
from negotiation.decisions import Actor
from negotiation.models import Activity, Seat
from parley.live.actions import add_flag
from parley.statements import insert

AGENT_COMPONENT = "SupportAgent"


def log_activity(seat: Seat, actor: Actor, component: str, kind: str, **value: Any) -> Activity:
    """Whatever the agent does is filed under its own component, wherever on the desk it happens."""
    activity = Activity(
        session_id=seat.session_id,
        role=seat.role,
        moves_made=seat.session.move_count,
        component=AGENT_COMPONENT if actor in (Actor.AGENT, Actor.AUTOPILOT) else component,
        actor=actor,
        kind=kind,
        value={"actor": str(actor), **value},
    )
    insert(activity)
    return activity


@transaction.atomic(savepoint=False)
def flag_session(session_id: UUID | str, flag: str, cause: str) -> None:
    """Takes the session's lock. A flag keeps its first cause."""
    add_flag(lock_session(session_id), flag, cause)
