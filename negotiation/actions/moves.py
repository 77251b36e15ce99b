"""The one way to make a move."""

from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from negotiation.actions.locks import lock_session, require_running
from negotiation.actions.timers import queue_partner_turn
from negotiation.decisions import MAX_MESSAGE_LENGTH, Actor, Decision, MoveKind
from negotiation.domains.base import InvalidOffer, Outcome
from negotiation.models import Move, Seat, Session
from negotiation.signals import move_made
from negotiation.state import draft_state, move_state, round_state
from parley.commands import Refused
from parley.events.actions import News, emit
from parley.statements import insert, save
from parley.text import storable

STATUS_AFTER = {
    MoveKind.OFFER: Session.Status.RUNNING,
    MoveKind.ACCEPT: Session.Status.AGREED,
    MoveKind.END: Session.Status.ENDED,
    MoveKind.TIMEOUT: Session.Status.TIMED_OUT,
    MoveKind.FAILURE: Session.Status.PARTNER_FAILED,
    MoveKind.STOP: Session.Status.STOPPED,
}
RESERVED_FOR = {
    MoveKind.TIMEOUT: Actor.CLOCK,
    MoveKind.FAILURE: Actor.PARTNER,
    MoveKind.STOP: Actor.RESEARCHER,
}


def make_move(session_id: UUID | str, role: int | None, actor: Actor, seen: int, decision: Decision) -> Move:
    """Write a move, its events and its follow-up jobs under the session's lock, or raise `Refused`.

    `seen` is the number of moves that the decider had seen. The clock and a researcher have no role,
    and may act at any move. Whoever arrives after the deadline makes the clock's move, not their own.
    """
    if RESERVED_FOR.get(decision.kind, actor) != actor or (role is None) != (
        decision.kind in (MoveKind.TIMEOUT, MoveKind.STOP)
    ):
        raise ValueError(f"{actor} in role {role} cannot make the move {decision.kind}.")
    with transaction.atomic():
        session = lock_session(session_id)
        require_running(session)
        now = timezone.now()
        if not session.is_overdue(now):
            if actor == Actor.CLOCK:
                raise Refused("early", "The deadline has not passed.")
            if role is not None:
                if actor != Actor.PARTNER and session.setup.seats[role].partner:
                    raise Refused("over", _("An agent has this seat now."))
                decision = checked_decision(session, role, seen, decision)
            return _write(session, role, actor, decision, now)
        timeout = _write(session, None, Actor.CLOCK, Decision(MoveKind.TIMEOUT), session.deadline or now)
    if actor != Actor.CLOCK:
        raise Refused("over", _("Time ran out before this move arrived."))
    return timeout


def end_if_overdue(session: Session) -> bool:
    """Let the clock move if its time has come, and say whether `session` is now out of date."""
    if not session.is_overdue(timezone.now()):
        return False
    with suppress(Refused):
        make_move(session.pk, None, Actor.CLOCK, session.move_count, Decision(MoveKind.TIMEOUT))
    return True


def require_current(session: Session, seen: int) -> None:
    require_running(session)
    if seen != session.move_count:
        raise Refused("stale", _("The negotiation has moved on. Look at the latest offer first."))


def checked_message(message: str) -> str:
    if len(message) > MAX_MESSAGE_LENGTH:
        raise Refused("invalid", _("A message can have at most %d characters.") % MAX_MESSAGE_LENGTH)
    return storable(message)


def checked_offer(session: Session, offer: Outcome | None) -> Outcome:
    try:
        return session.domain.validate(offer)
    except InvalidOffer as error:
        raise Refused("invalid", str(error)) from None


def checked_decision(session: Session, role: int, seen: int, decision: Decision) -> Decision:
    """The move as it would be written, or `Refused`."""
    require_current(session, seen)
    if role != session.role_to_move:
        raise Refused("not_your_turn", _("It is not your turn."))
    offer = None
    if decision.kind == MoveKind.OFFER:
        if not session.may_offer:
            raise Refused("invalid", _("This is the final offer. You can accept it or end the negotiation."))
        offer = checked_offer(session, decision.offer)
    elif decision.kind == MoveKind.ACCEPT:
        if session.offer is None:
            raise Refused("invalid", _("There is no offer to accept yet."))
        offer = session.offer
    if offer and (breaches := session.domain.breaches(role, offer)):
        raise Refused("breach", " ".join([_("This breaks your hard limits."), *breaches]))
    return Decision(decision.kind, offer, checked_message(decision.message).strip())


def _write(session: Session, role: int | None, actor: Actor, decision: Decision, now: datetime) -> Move:
    move = Move(
        session=session,
        number=session.move_count + 1,
        role=role,
        actor=actor,
        kind=decision.kind,
        offer=decision.offer,
        message=decision.message,
        created_at=now,
        # Two machines' clocks can differ by more than a fast partner's answer takes.
        response_ms=max(0, (now - session.turn_started_at) // timedelta(milliseconds=1)),
        turn_relative_time=session.relative_time(session.move_count, session.turn_started_at),
        relative_time=session.relative_time(session.move_count, now),
    )
    insert(move)
    declined_final = decision.kind == MoveKind.END and not session.may_offer
    session.status = Session.Status.OUT_OF_STEPS if declined_final else STATUS_AFTER[decision.kind]
    session.move_count = move.number
    session.offer = decision.offer or session.offer
    session.turn_started_at = now
    session.ended_at = None if session.is_running else now
    save(session, "status", "move_count", "offer", "turn_started_at", "ended_at")

    seats = session.read_seats()
    for seat in seats:
        _update_seat(seat, move)
    emit(session.stream_id, [_news(seat, move) for seat in seats if seat.guest_id])
    queue_partner_turn(session)
    move_made.send(Session, session=session, seats=seats, move=move)
    return move


def _update_seat(seat: Seat, move: Move) -> None:
    session = seat.session
    if not session.is_running:
        agreed = move.kind == MoveKind.ACCEPT and move.offer
        utility = session.domain.utility(seat.role, agreed) if agreed else seat.reserved_value
        seat.utility = utility
        seat.discounted_utility = utility * session.setup.scenario.discount(seat.role) ** move.relative_time
        save(seat, "utility", "discounted_utility")
    elif seat.guest_id and move.role == seat.role:
        seat.draft_offer, seat.draft_message = move.offer, ""
        seat.draft_version += 1
        seat.last_move_number = move.number
        save(seat, "draft_offer", "draft_message", "draft_version", "last_move_number")


def _news(seat: Seat, move: Move) -> News:
    changed = {"round": round_state(seat), **({"draft": draft_state(seat)} if move.role == seat.role else {})}
    return News(seat.audience, "move", {"set": changed, "add": {"moves": move_state(seat, move)}})
