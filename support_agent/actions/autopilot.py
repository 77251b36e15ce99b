"""Handing a seat to a driver, taking it back, and the stall net."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from negotiation.actions.drafts import change_draft
from negotiation.actions.locks import require_running
from negotiation.actions.moves import make_move
from negotiation.actions.record import flag_session, log_activity
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.domains.base import Outcome
from negotiation.models import AgentSeat, Seat
from negotiation.strategies import NO_ANSWER
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused
from parley.jobs.actions import enqueue
from support_agent.actions.messages import Author, add_toast, lock_assistant, publish
from support_agent.actions.turns import fence_turns, queue_turn
from support_agent.autopilot import gate_is_open, has_to_drive, offered_drivers
from support_agent.capabilities import Capability
from support_agent.models import Assistant, Turn
from support_agent.permissions import capability_state
from support_agent.specs import SUPPORT_AGENT_DRIVER

MAX_STALLS = 3


@transaction.atomic
def switch_autopilot(seat: Seat, *, on: bool, driver: str | None = None) -> None:
    """A person's switch and choice of driver. Takes the session's lock."""
    assistant = lock_assistant(seat)
    require_running(assistant.seat.session)
    driver = driver or assistant.driver
    if (on, driver) == (assistant.autopilot_on, assistant.driver):
        return
    if driver != assistant.driver and driver not in offered_drivers(assistant):
        raise Refused("forbidden", _("That driver is not offered here."))
    if assistant.autopilot_on:
        disengage(assistant, Actor.PERSON, "switched")
    assistant.driver = driver
    if on:
        if not gate_is_open(assistant, agent_is_on=capability_state(assistant).user_enabled):
            raise Refused("forbidden", _("Autopilot is not available now."))
        assistant.autopilot_on, assistant.stalls = True, 0
        assistant.highlight, assistant.confirmation, assistant.undo, assistant.notice = "", None, None, ""
        # Out of the draft, the person's unsent words reach neither the other side nor the model.
        assistant.unsent_message = assistant.seat.draft_message
        change_draft(assistant.seat, Actor.SYSTEM, {}, "")
        log_activity(assistant.seat, Actor.PERSON, "Autopilot", "autopilot_on", driver=driver)
        queue_driver(assistant)
    publish(assistant)


def disengage(assistant: Assistant, actor: Actor, reason: str) -> None:
    """Needs the session's lock, like everything below."""
    if assistant.driver == SUPPORT_AGENT_DRIVER:
        fence_turns(assistant, Q(kind=Turn.Kind.AUTOPILOT) | Q(seen_moves__isnull=False))
    AgentSeat.objects.filter(seat=assistant.seat).delete()
    assistant.autopilot_on = False
    assistant.epoch += 1
    log_activity(assistant.seat, actor, "Autopilot", "autopilot_off", reason=reason)
    if assistant.unsent_message and assistant.seat.session.is_running:
        change_draft(assistant.seat, Actor.SYSTEM, {}, assistant.unsent_message)
        assistant.unsent_message = ""


def hand_back(assistant: Assistant, reason: str, explanation: str) -> None:
    disengage(assistant, Actor.SYSTEM, reason)
    assistant.notice = explanation + " " + _("You are in control again.")
    add_toast(assistant, Author.SYSTEM, assistant.notice, "warning")
    publish(assistant)


def give_up_driving(assistant: Assistant, cause: str) -> None:
    flag_session(assistant.seat.session_id, "autopilot_disengaged", cause)
    hand_back(assistant, "failed", _("Autopilot could not go on."))


def queue_driver(assistant: Assistant) -> None:
    seat, spec = assistant.seat, assistant.setup.autopilot
    if not (spec and assistant.autopilot_on and has_to_drive(seat)):
        return
    if assistant.driver == SUPPORT_AGENT_DRIVER:
        queue_turn(assistant, Turn.Kind.AUTOPILOT)
        return
    seen = seat.session.move_count
    enqueue(
        "support_agent.jobs.NegotiatorTurn",
        f"autopilot:{seat.session_id}:{seen}:{assistant.epoch}",
        seat.ownership,
        {"session": str(seat.session_id), "role": seat.role, "seen": seen, "epoch": assistant.epoch},
        run_after=timezone.now() + timedelta(seconds=spec.step_delay),
    )


def may_end(assistant: Assistant) -> bool:
    """Declining the final offer is not walking out."""
    seat, spec = assistant.seat, assistant.setup.autopilot
    return not (seat.session.setup.is_practice and seat.may_offer) or bool(spec and spec.end_in_practice)


def drive(assistant: Assistant, seen: int, decision: Decision) -> None:
    """Make a negotiator's move for the person, or give them back the seat."""
    seat, agent = assistant.seat, assistant.setup.assistant
    signed = seat.session.offer if decision.kind == MoveKind.ACCEPT else decision.offer
    is_guarded = (agent is None or agent.guard_reserved_value) and not seat.setup.assistant_lacks_payoffs
    if decision.kind == MoveKind.FAILURE:
        give_up_driving(assistant, f"{NO_ANSWER}.")
    elif decision.kind == MoveKind.END and not may_end(assistant):
        hand_back(assistant, "would_end_practice", _("Autopilot would end this practice round."))
    elif signed and is_guarded and decision.kind != MoveKind.REJECT and seat.is_below_reserved(signed):
        give_up_driving(assistant, f"{assistant.driver} would have gone below the reserved value.")
    else:
        try:
            make_move(seat.session_id, seat.role, Actor.AUTOPILOT, seen, decision)
        except Refused as refusal:
            if refusal.code in ("invalid", "breach"):
                give_up_driving(assistant, f"{assistant.driver} made an illegal move. {refusal}")


def catch_stall(assistant: Assistant) -> None:
    """The agent's autopilot turn made no move."""
    seat = assistant.seat
    assistant.stalls += 1
    offer = _safe_counter(seat)
    if offer is None or assistant.stalls >= MAX_STALLS:
        give_up_driving(assistant, f"The agent made no move in {assistant.stalls} turn(s) in a row.")
    elif not capability_state(assistant).has(Capability.SUBMIT_COUNTER):
        give_up_driving(assistant, "The agent made no move, and may not send offers.")
    else:
        assistant.save()
        flag_session(seat.session_id, "stall_net", f"First after move {seat.session.move_count}.")
        log_activity(seat, Actor.STALL_NET, "Autopilot", "stall_caught", stalls=assistant.stalls)
        with suppress(Refused):
            counter = Decision(MoveKind.OFFER, offer)
            make_move(seat.session_id, seat.role, Actor.STALL_NET, seat.session.move_count, counter)


def _safe_counter(seat: Seat) -> Outcome | None:
    viewpoint = Viewpoint(seat)
    own = viewpoint.offers(mine=True)[-1:]
    if not seat.may_offer or seat.setup.assistant_lacks_payoffs:
        return own[0] if own and seat.may_offer else None
    candidates = [*own, viewpoint.best_outcome()]
    return next((offer for offer in candidates if not seat.is_below_reserved(offer)), None)
