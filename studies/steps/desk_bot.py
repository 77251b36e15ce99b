"""A pilot's stand-in for a person at the desk. It tests the study, and models nobody's behaviour."""

from contextlib import suppress
from random import Random

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused
from support_agent.actions.autopilot import switch_autopilot
from support_agent.actions.chat import send_chat
from support_agent.actions.preferences import Preferences, change_preferences
from support_agent.models import Assistant, ChatMessage

# A round without a step limit would otherwise last until its clock runs out.
PATIENCE_STEPS = 8
QUESTION = "What should I offer?"


def play_at_desk(seat: Seat, rng: Random) -> None:
    """Do one thing, if it is the seat's turn."""
    assistant = Assistant.objects.filter(seat=seat).first()
    if seat.has_turn and not (assistant and _uses_help(seat, assistant)):
        with suppress(Refused):
            make_move(seat.session_id, seat.role, Actor.PERSON, seat.session.move_count, _decide(seat, rng))


def _uses_help(seat: Seat, assistant: Assistant) -> bool:
    """Ask once a round, and after one move hand over to any autopilot. True while the bot should wait."""
    if assistant.autopilot_on or assistant.open_turns.exists():
        return True
    # What the condition does not grant is refused, as it would be for a person.
    with suppress(Refused):
        if assistant.setup.assistant and not assistant.enabled:
            change_preferences(seat, Preferences(enabled=True))
    with suppress(Refused):
        if not seat.chat_messages.filter(author=ChatMessage.Author.PERSON).exists():
            send_chat(seat, QUESTION)
            return True
    with suppress(Refused):
        if assistant.setup.autopilot and seat.last_move_number and not _has_tried_autopilot(seat):
            switch_autopilot(seat, on=True)
            return True
    return False


def _has_tried_autopilot(seat: Seat) -> bool:
    return seat.session.activities.filter(role=seat.role, kind__startswith="autopilot").exists()


def _decide(seat: Seat, rng: Random) -> Decision:
    """Concede evenly from the best outcome to the reserved value."""
    view, session = Viewpoint(seat), seat.session
    best = session.domain.best_outcome(seat.role)
    top, floor = view.utility(best), seat.reserved_value
    progress = (session.move_count // 2 + rng.random()) / min(
        session.setup.n_steps or PATIENCE_STEPS, PATIENCE_STEPS
    )
    wanted = max(floor, top - (top - floor) * progress)
    offer = view.partner_offer
    if offer and view.utility(offer) >= wanted and not session.domain.breaches(seat.role, offer):
        return Decision(MoveKind.ACCEPT)
    if not session.may_offer or progress > 2:
        return Decision(MoveKind.END)
    near = view.sample(wanted, wanted + (top - floor) / 8, 1, rng)
    return Decision(MoveKind.OFFER, near[0] if near else best, "How about this?")
