"""The jobs that keep a session going. Call these under its lock."""

from datetime import timedelta

from negotiation.models import Session
from negotiation.partners.strategies import strategy_named
from parley.jobs.actions import enqueue


def queue_partner_turn(session: Session) -> None:
    partner = session.setup.seats[session.role_to_move].partner
    if partner is None or not session.is_running:
        return
    work = "LLMPartnerTurn" if strategy_named(partner.strategy).uses_model else "PartnerTurn"
    enqueue(
        f"negotiation.jobs.{work}",
        f"partner:{session.pk}:{session.move_count}",
        session.ownership,
        {"session": str(session.pk), "role": session.role_to_move, "seen": session.move_count},
        run_after=session.turn_started_at + timedelta(seconds=partner.delay),
    )


def queue_deadline(session: Session) -> None:
    if session.deadline:
        key = f"deadline:{session.pk}:{session.deadline.timestamp()}"
        arguments = {"session": str(session.pk)}
        enqueue("negotiation.jobs.Deadline", key, session.ownership, arguments, run_after=session.deadline)
