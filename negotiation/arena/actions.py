"""Every write to an arena. Locks are taken in the order job, arena, encounter, session."""

import re
from typing import Any

from django.db import transaction

from negotiation.actions.locks import lock_session
from negotiation.actions.sessions import start_session
from negotiation.arena.models import Arena, Encounter
from negotiation.arena.plans import Plan
from negotiation.models import Session
from parley.batches import actions as batches
from parley.jobs.actions import enqueue
from parley.llm.budgets import set_budget


@transaction.atomic
def add_arena(arena: Arena, plan: Plan) -> Arena:
    arena.document = plan.model_dump_json()
    arena.save()
    arena.scope = f"arena:{arena.pk}"
    arena.save()
    set_budget(arena.ownership, max_cost=plan.max_cost, max_tokens=plan.max_tokens)
    return arena


@transaction.atomic
def start(arena_id: int) -> None:
    """Takes the arena's lock."""
    if arena := batches.locked(Arena, arena_id, Arena.Status.DRAFT):
        pairings = enumerate(arena.plan.pairings())
        batches.start(arena, (Encounter(arena=arena, position=at, **each._asdict()) for at, each in pairings))


def play_out(arena: Arena, encounter: Encounter) -> bool:
    """Start its session if need be, and say whether that is still running. Needs both their locks.

    No job waits for a running session: its last move queues the one that takes the encounter up again.
    """
    if encounter.session_id is None:
        encounter.session = start_session(arena.plan.setup_of(encounter.pairing), {}, arena.ownership)
    elif not lock_session(encounter.session_id).is_running:
        return False
    encounter.job_key = ending_key(encounter.session_id)
    encounter.save()
    return True


def ending_key(session_id: object) -> str:
    return f"encounter:{session_id}"


def note_ending(session: Session, **_: Any) -> None:
    """Runs with each move."""
    if not session.is_running and (found := re.match(r"arena:(\d+)/", session.scope)):
        has_models = any(seat.partner and seat.partner.model for seat in session.setup.seats)
        work = "negotiation.arena.jobs." + ("PlayWithModels" if has_models else "Play")
        enqueue(work, ending_key(session.pk), session.ownership, {"batch": int(found[1])})
