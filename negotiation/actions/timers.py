"""The jobs that keep a session going. Call these under its lock."""

from datetime import timedelta

from negotiation.models import Session
from negotiation.scripts import seconds_to_answer
from negotiation.strategies import strategy_named
from parley.jobs.actions import enqueue


def partner_turn_key(session: Session, seen: int) -> str:
    return f"partner:{session.pk}:{seen}"


def queue_partner_turn(session: Session) -> None:
    role = session.role_to_move
    partner = session.setup.seats[role].partner
    if partner is None or not session.is_running or strategy_named(partner.strategy).is_outside:
        return
    work = "LLMPartnerTurn" if partner.model else "PartnerTurn"
    enqueue(
        f"negotiation.jobs.{work}",
        partner_turn_key(session, session.move_count),
        session.ownership,
        {"session": str(session.pk), "role": role, "seen": session.move_count},
        run_after=session.turn_started_at + timedelta(seconds=seconds_to_answer(session, role, partner)),
    )


def queue_deadline(session: Session) -> None:
    if session.deadline:
        key = f"deadline:{session.pk}:{session.deadline.timestamp()}"
        arguments = {"session": str(session.pk)}
        enqueue("negotiation.jobs.Deadline", key, session.ownership, arguments, run_after=session.deadline)
