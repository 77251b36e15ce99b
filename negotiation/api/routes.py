"""The agents' API. An agent pulls its turns, so Parley runs no stranger's code and calls no address."""

import secrets
from typing import Annotated, Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Status

from negotiation.actions.outside import note_online, take_move
from negotiation.actions.sessions import start_session
from negotiation.api.shapes import NewMove, NewSession, SessionSeen, Turns, session_seen
from negotiation.decisions import Decision, MoveKind
from negotiation.models import Agent, AgentSeat, Scenario
from negotiation.specs import OutsideSpec, PartnerSpec, SeatSetup, SessionSetup
from negotiation.strategies import OUTSIDE, SCRIPT, all_strategies
from parley.api.access import TokenOf, problems
from parley.commands import Refused
from parley.events.waiting import hold
from parley.people.limits import limit_rate
from parley.people.scopes import visible_to

LONGEST_WAIT = 50
MOST_TURNS = 50
PRACTICE_TURN_SECONDS = 3600


class AgentToken(TokenOf):
    model, per_minute = Agent, 3000


router = Router(auth=AgentToken(), tags=["Agents"])


def _seats(agent: Agent) -> QuerySet[AgentSeat]:
    return agent.seats.select_related("seat__session")


@router.get("turns", response={200: Turns, **problems()})
def turns(request: Any, wait: Annotated[float, Field(ge=0, le=LONGEST_WAIT)] = 0) -> Any:
    """The sessions that wait for you, as soon as there is one, or none after `wait` seconds.

    Asking counts as being online.
    """
    note_online(request.auth)
    waiting = _seats(request.auth).filter(asked_at__isnull=False, asked_at=F("seat__session__move_count"))
    found = [session_seen(held) for held in waiting.order_by("seat__session__turn_started_at")[:MOST_TURNS]]
    return {"sessions": found} if found else hold(JsonResponse({"sessions": []}), request.auth.channel, wait)


@router.post("sessions", response={201: SessionSeen, **problems()})
def start_practice(request: Any, body: NewSession) -> Any:
    """Start a practice round, on a scenario that your owner may play. You have an hour for each move."""
    agent, scenarios = request.auth, Scenario.objects.filter(slug=body.scenario)
    limit_rate(f"practice:{agent.pk}", per_minute=120)
    scenario = (scenarios.filter(in_playground=True) | visible_to(agent.owner, scenarios)).first()
    if scenario is None:
        raise Refused("invalid", f'scenario: you may play none with the slug "{body.scenario}".')
    known = [one.name for one in all_strategies() if not (one.uses_model or one.name in (SCRIPT, OUTSIDE))]
    if body.partner not in known:
        raise Refused("invalid", f"partner: choose one of {', '.join(known)}.")
    outside = OutsideSpec(name=agent.name, turn_seconds=PRACTICE_TURN_SECONDS)
    seats = [
        SeatSetup(partner=PartnerSpec(name=agent.name, strategy=OUTSIDE, agent=outside)),
        SeatSetup(partner=PartnerSpec(name=body.partner, strategy=body.partner)),
    ]
    setup = SessionSetup(
        scenario=scenario.freeze(),
        seats=(seats[body.role], seats[1 - body.role]),
        first_mover=body.role if body.opens else 1 - body.role,
        **body.model_dump(include={"n_steps", "protocol"}),
        time_limit=None,
        is_practice=True,
        seed=secrets.randbits(31),
    )
    with transaction.atomic():
        session = start_session(setup, {}, agent.ownership.below(f"agent:{agent.pk}"))
        seat = session.read_seats()[body.role]
        held = AgentSeat.objects.create(agent=agent, seat=seat, asked_at=0 if body.opens else None)
    return Status(201, session_seen(held))


@router.get("sessions/{id}", response={200: SessionSeen, **problems(404)})
def session(request: Any, id: str) -> Any:
    return session_seen(_held(request.auth, id))


@router.post("sessions/{id}/moves", response={200: SessionSeen, **problems(404, 409)})
def move(request: Any, id: str, body: NewMove) -> Any:
    """Make a move. The very same one again is answered 200, and made once.

    A stale `seen`, or a move out of turn, gets 409. An illegal offer gets 422, and the turn stays open.
    """
    decision = None if body.kind == "wait" else Decision(MoveKind(body.kind), body.offer, body.text or "")
    take_move(_held(request.auth, id), body.seen, decision)
    if (held := _seats(request.auth).filter(pk=id).first()) is None:
        raise Refused("over", "Autopilot may not make that move, and the person has their seat back.")
    return session_seen(held)


def _held(agent: Agent, id: str) -> AgentSeat:
    try:
        return get_object_or_404(_seats(agent), pk=UUID(id))
    except ValueError:
        raise Http404 from None
