"""A pilot's stand-in for a person at the desk. It tests the study, and models nobody's behaviour."""

import math
from contextlib import suppress
from random import Random

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused
from parley.speech import spoken
from studies.bots import Bot, lean_of
from support_agent.actions.autopilot import switch_autopilot
from support_agent.actions.chat import send_chat
from support_agent.actions.preferences import Preferences, change_preferences
from support_agent.models import Assistant, ChatMessage

# A round without a step limit would otherwise last until its clock runs out.
PATIENCE_STEPS = 8
# How much more slowly it concedes, for each unit of its lean.
FIRMNESS = 0.3


def play_at_desk(seat: Seat, rng: Random) -> None:
    """Do one thing, if there is one to do."""
    assistant = Assistant.objects.filter(seat=seat).first()
    decide = rng.decide if isinstance(rng, Bot) else None
    if _has_to_move(seat) and not (assistant and _uses_help(seat, assistant, may_hand_over=decide is None)):
        decision = decide(seat) if decide else _decide(seat, rng)
        with suppress(Refused):
            make_move(seat.session_id, seat.role, Actor.PERSON, seat.session.move_count, decision)


def _has_to_move(seat: Seat) -> bool:
    session, floor = seat.session, seat.session.floor
    if not (session.setup.is_free_talk and session.is_running) or any(floor.entries):
        return seat.has_turn
    if floor.messages_due(session.setup):
        return seat.has_turn or session.setup.seats[1 - seat.role].partner is not None
    if floor.proposer == seat.role:
        return seat.was_answered_in_words
    return seat.has_turn or session.setup.first_mover == seat.role or any(floor.offers)


def _uses_help(seat: Seat, assistant: Assistant, *, may_hand_over: bool) -> bool:
    """Ask once a round, and after one move hand over to any autopilot. True while the bot should wait."""
    if assistant.autopilot_on or assistant.open_turns.exists():
        return True
    # What the condition does not grant is refused, as it would be for a person.
    with suppress(Refused):
        if assistant.setup.assistant and not assistant.enabled:
            change_preferences(seat, Preferences(enabled=True))
    with suppress(Refused):
        if not seat.chat_messages.filter(author=ChatMessage.Author.PERSON).exists():
            send_chat(seat, spoken("What should I offer?"))
            return True
    with suppress(Refused):
        if (
            may_hand_over
            and assistant.setup.autopilot
            and seat.last_move_number
            and not _has_tried_autopilot(seat)
        ):
            switch_autopilot(seat, on=True)
            return True
    return False


def _has_tried_autopilot(seat: Seat) -> bool:
    return seat.session.activities.filter(role=seat.role, kind__startswith="autopilot").exists()


def _decide(seat: Seat, rng: Random) -> Decision:
    """Concede evenly from the best outcome to the reserved value."""
    view, session = Viewpoint(seat), seat.session
    if session.floor.messages_due(session.setup):
        return Decision(MoveKind.SAY, message="What matters most to you?")
    if any(session.floor.entries):
        return Decision(MoveKind.ENTER, session.offer or view.best_outcome())
    best = session.domain.best_outcome(seat.role)
    top, floor = view.utility(best), seat.reserved_value
    progress = (session.offers_made // 2 + rng.random()) / min(
        session.setup.n_steps or PATIENCE_STEPS, PATIENCE_STEPS
    )
    wanted = max(floor, top - (top - floor) * progress * math.exp(-FIRMNESS * (lean_of(rng) or 0)))
    offer = view.partner_offer
    if offer and view.utility(offer) >= wanted and not session.domain.breaches(seat.role, offer):
        return Decision(MoveKind.ENTER if session.setup.closes_in_private else MoveKind.ACCEPT, offer)
    if not seat.may_offer or progress > 2:
        return Decision(MoveKind.END)
    near = view.sample(wanted, wanted + (top - floor) / 8, 1, rng)
    return Decision(MoveKind.OFFER, near[0] if near else best, "How about this?")
