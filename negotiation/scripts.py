"""A partner's script: its offers and messages turn by turn, what it accepts, and how long it takes."""

from random import Random

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import Outcome
from negotiation.models import Seat, Session
from negotiation.points import POINTS_PER_UTILITY
from negotiation.specs import PartnerSpec
from negotiation.strategies import SCRIPT
from parley.welfare import TOLERANCE

# In free talk, a model waits this long for a further message, and then answers them all.
PAUSE_SECONDS = 2


def seconds_to_answer(session: Session, role: int, partner: PartnerSpec) -> float:
    seconds = partner.delay
    if partner.delay_spread:
        seconds += Random(f"{session.setup.seed}:delay:{max(session.floor.last_moves)}").uniform(
            0, partner.delay_spread
        )
    if partner.typing_speed:
        seconds += len(scripted_message(partner, session.floor.offers[role])) / partner.typing_speed
    is_listening = session.setup.is_free_talk and partner.model and session.move_count
    return max(seconds, PAUSE_SECONDS) if is_listening else seconds


def is_scripted(partner: PartnerSpec, offers_made: int) -> bool:
    return partner.strategy == SCRIPT or offers_made < len(partner.offers)


def scripted_message(partner: PartnerSpec, offers_made: int) -> str:
    return partner.messages[offers_made] if offers_made < len(partner.messages) else ""


def scripted_decision(seat: Seat, partner: PartnerSpec) -> Decision:
    """A script that has run out repeats its last offer."""
    offer = _offer(seat, partner, seat.session.floor.offers[seat.role])
    least = {
        "next_offer": seat.session.domain.utility(seat.role, offer),
        "no_deal": seat.reserved_value,
        "points": partner.accepts_from / POINTS_PER_UTILITY,
    }.get(partner.accepts)
    if least is not None and _is_offered(seat, least):
        return Decision(MoveKind.ACCEPT)
    return Decision(MoveKind.OFFER, offer)


def after_opening(seat: Seat, partner: PartnerSpec, decision: Decision) -> Decision:
    """A strategy knows nothing of the opening, and must not go back on it."""
    if not partner.offers or decision.kind != MoveKind.OFFER:
        return decision
    domain, last = seat.session.domain, _offer(seat, partner, len(partner.offers))
    conceded = domain.utility(seat.role, last)
    if _is_offered(seat, conceded) and partner.accepts != "never":
        return Decision(MoveKind.ACCEPT)
    asks_more = domain.utility(seat.role, domain.validate(decision.offer)) > conceded
    return Decision(MoveKind.OFFER, last) if asks_more else decision


def _offer(seat: Seat, partner: PartnerSpec, offers_made: int) -> Outcome:
    return seat.session.domain.validate(partner.offers[min(offers_made, len(partner.offers) - 1)])


def _is_offered(seat: Seat, least: float) -> bool:
    offer, domain = seat.offer_to_answer, seat.session.domain
    return bool(
        offer
        and domain.utility(seat.role, offer) >= least - TOLERANCE
        and not domain.breaches(seat.role, offer)
    )
