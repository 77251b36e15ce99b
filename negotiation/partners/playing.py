"""One decision by any kind of partner, for its own seat or as a person's autopilot."""

from negotiation.decisions import Decision
from negotiation.models import Seat
from negotiation.partners.llm import decide_by_model, possible_moves
from negotiation.partners.replay import decide_by_strategy
from negotiation.partners.strategies import strategy_named
from negotiation.partners.talk import with_talk
from negotiation.specs import PartnerSpec
from parley.jobs.work import Claim
from parley.llm.actions import LoggedCompletion


def decide(seat: Seat, partner: PartnerSpec, claim: Claim, purpose: str) -> Decision:
    """Raises `PartnerFailed`. Call it outside any transaction."""
    if partner.model:
        ownership = seat.ownership if seat.guest_id else seat.session.ownership
        complete = LoggedCompletion(partner.model, ownership, purpose, claim)
        return decide_by_model(seat, complete, partner.prompt, partner.temperature, possible_moves(seat))
    decision = decide_by_strategy(seat, strategy_named(partner.strategy))
    return with_talk(seat, decision) if partner.talks else decision
