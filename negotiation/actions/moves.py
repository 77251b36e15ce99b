"""The one way to make a move."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from negotiation.actions.clock import give_time_back, is_out_of_time
from negotiation.actions.locks import lock_session, require_running
from negotiation.actions.timers import queue_partner_turn
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.domains.base import InvalidOffer, Outcome
from negotiation.floor import MAX_MESSAGES
from negotiation.models import Move, Seat, Session
from negotiation.signals import move_made
from negotiation.specs import MAX_MESSAGE_LENGTH
from negotiation.state import draft_state, move_state, round_state
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.statements import insert, save
from parley.text import storable

STATUS_AFTER = {
    MoveKind.ACCEPT: Session.Status.AGREED,
    MoveKind.END: Session.Status.ENDED,
    MoveKind.TIMEOUT: Session.Status.TIMED_OUT,
    MoveKind.FAILURE: Session.Status.PARTNER_FAILED,
    MoveKind.STOP: Session.Status.STOPPED,
}
ANSWERS = (MoveKind.ACCEPT, MoveKind.REJECT)
RESERVED_FOR = {
    MoveKind.TIMEOUT: [Actor.CLOCK],
    MoveKind.FAILURE: [Actor.PARTNER],
    MoveKind.STOP: [Actor.RESEARCHER, Actor.SYSTEM],
}


def make_move(session_id: UUID | str, role: int | None, actor: Actor, seen: int, decision: Decision) -> Move:
    """Write a move, its events and its follow-up jobs under the session's lock, or raise `Refused`.

    `seen` is the number of moves that the decider had seen. In free talk it names the offer that is
    answered. The clock and whoever stops a session have no role, and may act at any move. Whoever arrives
    after the deadline makes the clock's move.
    """
    if actor not in RESERVED_FOR.get(decision.kind, [actor]) or (role is None) != (
        decision.kind in (MoveKind.TIMEOUT, MoveKind.STOP)
    ):
        raise ValueError(f"{actor} in role {role} cannot make the move {decision.kind}.")
    with transaction.atomic():
        session = lock_session(session_id)
        require_running(session)
        now = timezone.now()
        if session.is_overdue(now) and actor != Actor.CLOCK:
            give_time_back(session)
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
    with transaction.atomic(), suppress(Refused):
        if is_out_of_time(lock_session(session.pk)):
            make_move(session.pk, None, Actor.CLOCK, session.move_count, Decision(MoveKind.TIMEOUT))
    return True


def require_current(session: Session, seen: int) -> None:
    """Refuse unless the table is as it was after that move. Messages do not change it."""
    require_running(session)
    if not session.floor.table_changed_at <= seen <= session.move_count:
        raise Refused("stale", _("The negotiation has moved on. Look at the latest offer first."))


def checked_message(message: str) -> str:
    if len(message) > MAX_MESSAGE_LENGTH:
        raise Refused("invalid", _("A message can have at most %d characters.") % MAX_MESSAGE_LENGTH)
    return storable(message)


def checked_offer(session: Session, offer: Outcome | None, *, may_be_part: bool = False) -> Outcome:
    try:
        return session.domain.validate_part(offer) if may_be_part else session.domain.validate(offer)
    except InvalidOffer as error:
        raise Refused("invalid", str(error)) from None


def checked_decision(session: Session, role: int, seen: int, decision: Decision) -> Decision:
    """The move as it would be written, or `Refused`."""
    require_running(session)
    kind, message = decision.kind, checked_message(decision.message).strip()
    if session.setup.is_free_talk:
        _refuse_repeat(session, role, seen, decision)
    if not session.setup.is_free_talk or kind in ANSWERS:
        require_current(session, seen)
    if (MoveKind.END if kind == MoveKind.FAILURE else kind) not in session.floor.kinds_for(
        session.setup, role
    ):
        raise _why_not(session, role, kind)
    if kind == MoveKind.SAY and not message:
        raise Refused("invalid", _("Write a message first."))
    offer = session.offer if kind in ANSWERS else None
    if kind in (MoveKind.OFFER, MoveKind.ENTER):
        offer = checked_offer(session, decision.offer)
    if offer and kind != MoveKind.REJECT and (breaches := session.domain.breaches(role, offer)):
        raise Refused("breach", " ".join([_("This breaks your hard limits."), *breaches]))
    return Decision(kind, offer, message)


def is_made(session: Session, role: int, seen: int, decision: Decision) -> bool:
    """Whether the role has made this very move since, so that a sender only missed the answer."""
    if seen >= session.move_count:
        return False
    message = checked_message(decision.message).strip()
    made = session.moves.filter(number__gt=seen, role=role, kind=decision.kind, message=message)
    if decision.kind in (MoveKind.OFFER, MoveKind.ENTER):
        return checked_offer(session, decision.offer) in [move.offer for move in made]
    return made.exists()


def _refuse_repeat(session: Session, role: int, seen: int, decision: Decision) -> None:
    if seen < session.floor.last_moves[role] and is_made(session, role, seen, decision):
        raise Refused("repeated", _("That has already been sent."))


def _why_not(session: Session, role: int, kind: MoveKind) -> Refused:
    setup, floor = session.setup, session.floor
    if not (setup.is_free_talk or floor.awaits(setup, role)):
        return Refused("not_your_turn", _("It is not your turn."))
    if kind == MoveKind.OFFER and not setup.is_free_talk:
        reason = _("This is the final offer. You can accept it or end the negotiation.")
    elif any(floor.entries):
        reason = _("A deal has been entered, so that is no longer possible.")
    elif kind == MoveKind.OFFER:
        reason = _("You have no offers left.")
    elif kind in ANSWERS and floor.proposer != 1 - role:
        reason = (
            _("There is no offer of theirs to answer.")
            if setup.is_free_talk
            else _("There is no offer to accept yet.")
        )
    elif kind in (MoveKind.ACCEPT, MoveKind.ENTER) and (due := floor.messages_due(setup)):
        reason = (
            ngettext(
                "Talk first: a deal needs %d more message.", "Talk first: a deal needs %d more messages.", due
            )
            % due
        )
    elif kind == MoveKind.SAY and setup.is_free_talk:
        reason = _("This talk has reached its limit of %d messages.") % MAX_MESSAGES
    else:
        reason = _("That move is not part of this negotiation.")
    return Refused("invalid", reason)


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
        turn_relative_time=session.relative_time(session.turn_started_at),
        relative_time=session.relative_time(now),
    )
    insert(move)
    session.status = _status_after(session, move)
    if session.is_running and session.setup.is_free_talk and role is not None:
        session.talk = asdict(session.floor.after(move.number, role, move.kind, move.message))
    session.move_count = move.number
    if move.kind == MoveKind.REJECT:
        session.offer = None
    elif move.kind == MoveKind.OFFER or session.status == Session.Status.AGREED:
        session.offer = move.offer
    session.turn_started_at = now
    session.ended_at = None if session.is_running else now
    save(session, "status", "move_count", "offer", "talk", "turn_started_at", "ended_at")

    seats = session.read_seats()
    for seat in seats:
        _update_seat(seat, move)
    emit(session.stream_id, [_event(seat, move) for seat in seats if seat.guest_id])
    queue_partner_turn(session)
    move_made.send(Session, session=session, seats=seats, move=move)
    return move


def _status_after(session: Session, move: Move) -> Session.Status:
    setup, floor = session.setup, session.floor
    if move.kind == MoveKind.ENTER and any(floor.entries):
        entries = [entry.offer for entry in session.moves.filter(kind=MoveKind.ENTER)]
        return Session.Status.AGREED if entries[0] == entries[1] else Session.Status.MISMATCHED
    is_last_chance = not (setup.closes_in_private or floor.may_offer(setup, 0) or floor.may_offer(setup, 1))
    if is_last_chance and move.kind in (MoveKind.END, MoveKind.REJECT):
        return Session.Status.OUT_OF_STEPS
    return STATUS_AFTER.get(MoveKind(move.kind), Session.Status.RUNNING)


def _update_seat(seat: Seat, move: Move) -> None:
    session = seat.session
    if not session.is_running:
        agreed = session.status == Session.Status.AGREED and move.offer
        utility = session.domain.utility(seat.role, agreed) if agreed else seat.reserved_value
        seat.utility = utility
        seat.discounted_utility = utility * session.setup.scenario.discount(seat.role) ** move.relative_time
        save(seat, "utility", "discounted_utility")
    elif seat.guest_id and move.role == seat.role:
        if move.kind in (MoveKind.OFFER, MoveKind.ENTER):
            seat.draft_offer = move.offer
        # In free talk, the person may be writing their next message already.
        if not session.setup.is_free_talk or seat.draft_message.strip() == move.message:
            seat.draft_message = ""
        seat.draft_version += 1
        seat.last_move_number = move.number
        save(seat, "draft_offer", "draft_message", "draft_version", "last_move_number")


def _event(seat: Seat, move: Move) -> NewEvent:
    changed = {"round": round_state(seat), **({"draft": draft_state(seat)} if move.role == seat.role else {})}
    return NewEvent(seat.audience, "move", {"set": changed, "add": {"moves": move_state(seat, move)}})
