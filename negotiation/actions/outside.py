"""Handing a turn to an outside agent, and taking its move."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from negotiation.actions.locks import lock_seat
from negotiation.actions.moves import checked_decision, is_made, make_move
from negotiation.actions.record import flag_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Agent, AgentSeat, Seat
from negotiation.panels import panels_of
from negotiation.specs import OutsideSpec
from negotiation.strategies import NO_ANSWER
from parley.commands import Refused
from parley.events.broadcast import broadcast
from parley.jobs.actions import enqueue

# A waiting agent looks again every few seconds, and need not write each time.
NOTED_EVERY = timedelta(seconds=15)


def note_online(agent: Agent) -> None:
    now = timezone.now()
    if agent.seen_at is None or now - agent.seen_at > NOTED_EVERY:
        Agent.objects.filter(pk=agent.pk).update(seen_at=now)


def wake(instance: Agent, **_: object) -> None:
    """Have the agent's long polls look again, as after a new turn or a revoked token."""
    transaction.on_commit(lambda: broadcast(instance.channel, []))


def hand_turn(seat: Seat, spec: OutsideSpec) -> None:
    """Needs the session's lock."""
    agent = Agent.objects.get(name=spec.name)
    AgentSeat.objects.update_or_create(
        seat=seat, defaults={"agent": agent, "asked_at": seat.session.move_count}
    )
    start_turn_limit(seat, spec.turn_seconds)
    wake(agent)


def start_turn_limit(seat: Seat, seconds: float) -> None:
    session, due = seat.session, timezone.now() + timedelta(seconds=seconds)
    arguments = {
        "session": str(session.pk),
        "role": seat.role,
        "seen": session.move_count,
        "seconds": seconds,
    }
    key = f"turn-limit:{seat.pk}:{due.timestamp()}"
    enqueue("negotiation.jobs.TurnLimit", key, session.ownership, arguments, due)


def owes_move(seat: Seat) -> bool:
    """In free talk, a message may go unanswered, but not an offer, an entry or the opening."""
    session, floor = seat.session, seat.session.floor
    if not session.setup.is_free_talk or any(floor.entries) or not session.move_count:
        return seat.has_turn
    return bool(seat.has_turn and seat.offer_to_answer and not floor.messages_due(session.setup))


def end_turn_limit(seat: Seat, seen: int) -> None:
    """Needs the session's lock."""
    is_asked = AgentSeat.objects.filter(seat=seat, asked_at=seen).update(asked_at=None)
    if is_asked and seat.session.move_count == seen and owes_move(seat):
        _move(seat, seen, Decision(MoveKind.FAILURE))
        if seat.setup.partner:
            flag_session(seat.session_id, "partner_failed", f"{NO_ANSWER}.")


@transaction.atomic
def take_move(held: AgentSeat, seen: int, decision: Decision | None) -> None:
    """None lets a message go unanswered. The same move again changes nothing. Takes the session's lock."""
    seat = lock_seat(held.seat)
    if not AgentSeat.objects.filter(pk=held.pk).exists():
        raise Refused("over", "This seat is no longer yours.")
    if decision is None:
        if seen == seat.session.move_count and owes_move(seat):
            raise Refused("invalid", "This turn needs a move.")
    elif is_made(seat.session, seat.role, seen, decision):
        return
    else:
        _move(seat, seen, checked_decision(seat.session, seat.role, seen, decision))
    rows = AgentSeat.objects.filter(pk=held.pk)
    if decision is None:
        rows.filter(asked_at=seen).update(asked_at=None)
    elif (
        decision.kind == MoveKind.SAY and seat.offer_to_answer and seen < seat.session.floor.table_changed_at
    ):
        # Its message crossed an offer, for which it is asked again.
        rows.update(asked_at=seat.session.move_count + 1)
        wake(held.agent)
    else:
        rows.update(asked_at=None)


def _move(seat: Seat, seen: int, decision: Decision) -> None:
    if seat.setup.partner:
        make_move(seat.session_id, seat.role, Actor.PARTNER, seen, decision)
    for panel in () if seat.setup.partner else panels_of(seat).values():
        if panel.plays_for(seat):
            panel.drive(seat, seen, decision)
