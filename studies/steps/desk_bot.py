"""A pilot's stand-in for a person at the desk. It tests the study, and models nobody's behaviour."""

from contextlib import suppress
from random import Random

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Seat
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused

# A round without a step limit would otherwise last until its clock runs out.
PATIENCE_STEPS = 8


def play_at_desk(seat: Seat, rng: Random) -> None:
    """Do one thing, if it is the seat's turn."""
    if seat.has_turn:
        with suppress(Refused):
            make_move(seat.session_id, seat.role, Actor.PERSON, seat.session.move_count, _decide(seat, rng))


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
