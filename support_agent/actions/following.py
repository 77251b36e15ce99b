"""How an assistant follows its session: the start, each move and draft, and what admins change meanwhile."""

from typing import Any

from django.db import transaction

from negotiation.actions.record import flag_session
from negotiation.decisions import Actor, MoveKind
from negotiation.models import Move, Seat, Session
from parley.statements import select, update
from support_agent.actions.autopilot import queue_driver
from support_agent.actions.messages import lock_assistant, publish
from support_agent.actions.preferences import silence
from support_agent.actions.turns import fence_turns, queue_turn
from support_agent.autopilot import offered_drivers
from support_agent.models import Advice, Assistant, Turn
from support_agent.permissions import capability_state, live_grant
from support_agent.specs import PANEL_KEY, PanelSetup
from support_agent.wording import below_reserved_warning, is_draft_too_low


def attach_assistant(seat: Seat, setup: PanelSetup) -> None:
    """Call it in the transaction that starts the session."""
    assistant = Assistant(seat=seat, enabled=setup.starts_enabled)
    if setup.autopilot:
        drivers = offered_drivers(assistant)
        is_offered = setup.autopilot.driver in drivers or not drivers
        assistant.driver = setup.autopilot.driver if is_offered else drivers[0]
        if setup.autopilot.allowed and not drivers:
            flag_session(seat.session_id, "autopilot_unavailable", f"{assistant.driver} cannot drive here.")
    assistant.save()
    _flag_departures(assistant)
    _notify(assistant, "negotiation_started")
    if seat.has_turn:
        _notify(assistant, "action_requested")


def follow_move(seats: list[Seat], move: Move, **_: Any) -> None:
    for seat in seats:
        if PANEL_KEY not in seat.setup.panels or seat.guest_id is None:
            continue
        assistant = _assistant_of(seat)
        # A message leaves the table as it was.
        is_talk = move.kind == MoveKind.SAY
        has_changed = bool(assistant.highlight or assistant.confirmation) and not is_talk
        if has_changed:
            assistant.highlight, assistant.confirmation = "", None
        if move.role == seat.role:
            has_changed |= bool(assistant.undo or assistant.notice or assistant.drafted_message)
            assistant.undo, assistant.notice, assistant.drafted_message = None, "", ""
        if move.role == seat.role and assistant.setup.assistant and not is_talk:
            _settle_advice(seat, move)
        if not seat.session.is_running:
            fence_turns(assistant)
            has_changed = True
        elif seat.has_turn and assistant.autopilot_on:
            queue_driver(assistant)
            has_changed = True
        elif seat.has_turn and not is_talk:
            has_changed |= _notify(assistant, "action_requested")
        if has_changed:
            publish(assistant)


def follow_draft(seat: Seat, actor: Actor, offer_changed: bool, **_: Any) -> None:
    if PANEL_KEY not in seat.setup.panels:
        return
    assistant = _assistant_of(seat)
    # Undoing would now take the person's own edit away.
    if actor == Actor.PERSON and assistant.undo:
        assistant.undo = None
        publish(assistant)
    spec = assistant.setup.assistant
    if spec is None or not (assistant.enabled and offer_changed):
        return
    is_below = is_draft_too_low(seat)
    has_recovered = assistant.has_warned and not is_below
    if has_recovered:
        assistant.has_warned = False
        assistant.board = assistant.board.replace(below_reserved_warning(seat), "").strip()
    # The highlight recommended the agent's draft, not what the person has made of it.
    is_outdated = actor == Actor.PERSON and assistant.highlight == "reject"
    if is_outdated:
        assistant.highlight = ""
    if has_recovered or is_outdated:
        publish(assistant)
    # A custom agent may warn by a rule of its own.
    if (is_below and not assistant.has_warned and spec.warn_below_reserved) or (
        spec.agent_class and actor == Actor.PERSON
    ):
        queue_turn(assistant, Turn.Kind.DRAFT)


def tell_running_sessions(created: bool, **_: Any) -> None:
    if not created:
        transaction.on_commit(follow_admins)


def follow_admins() -> None:
    """Bring each running session's page and flags in line with the mode and the profiles' grants."""
    for seat in Seat.objects.filter(session__status=Session.Status.RUNNING, assistant__isnull=False):
        with transaction.atomic():
            assistant = lock_assistant(seat)
            if live_grant(assistant) is None:
                silence(assistant, "mode_off")
            _flag_departures(assistant)
            publish(assistant)


def _assistant_of(seat: Seat) -> Assistant:
    [assistant] = select(Assistant, seat=seat.pk)
    assistant.seat = seat
    return assistant


def _flag_departures(assistant: Assistant) -> None:
    spec, grant, session_id = assistant.setup.assistant, live_grant(assistant), assistant.seat.session_id
    if spec is None:
        return
    if grant is None:
        flag_session(session_id, "assistant_off", "The site-wide mode was off.")
        return
    if revoked := [str(c) for c in spec.capabilities if c not in grant.capabilities]:
        flag_session(session_id, "capability_revoked", f"The profile lost: {', '.join(revoked)}.")
    if grant.autonomy != spec.autonomy:
        flag_session(session_id, "autonomy_lowered", f"The profile's autonomy fell to {grant.autonomy}.")


def _notify(assistant: Assistant, event: str) -> bool:
    """Queue a proactive turn unless the agent is busy. A custom agent decides for itself what to ignore."""
    spec = assistant.setup.assistant
    if spec is None or not (getattr(spec, f"on_{event}") or spec.agent_class):
        return False
    if assistant.open_turns.exists() or not capability_state(assistant).user_enabled:
        return False
    queue_turn(assistant, Turn.Kind.EVENT, event)
    return True


def _settle_advice(seat: Seat, move: Move) -> None:
    signed = move.offer
    update(
        Advice,
        {"seat": seat.pk, "sent_move_number": None},
        sent_move_number=move.number,
        sent_kind=move.kind,
        sent_actor=move.actor,
        sent_utility=seat.session.domain.utility(seat.role, signed) if signed else seat.reserved_value,
        **({"sent": signed} if signed else {}),
    )
