"""One decision by any kind of partner, for its own seat or as a person's autopilot."""

from dataclasses import replace

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import InvalidOffer
from negotiation.models import Seat
from negotiation.partners.llm import decide_by_model, worded_by_model
from negotiation.partners.replay import decide_by_strategy
from negotiation.partners.talk import small_talk, with_talk
from negotiation.scripts import after_opening, is_scripted, scripted_decision, scripted_message
from negotiation.specs import PartnerSpec
from negotiation.strategies import PartnerFailed, strategy_named
from parley.jobs.work import Claim


def decide(seat: Seat, partner: PartnerSpec, claim: Claim, purpose: str) -> Decision | None:
    """None if, in free talk, it has nothing to answer. Raises `PartnerFailed`. Call it in no transaction."""
    session, strategy = seat.session, strategy_named(partner.strategy)
    offers_made = session.floor.offers[seat.role]
    follows_script = is_scripted(partner, offers_made)
    if (strategy.uses_model or (partner.model and not partner.model_writes_words)) and not follows_script:
        decision = decide_by_model(seat, partner, claim, purpose, _sensible_moves(seat))
        return _with_scripted_message(partner, decision, offers_made)
    if session.setup.is_free_talk and not _must_decide(seat, partner):
        return _chat(seat, partner, claim, purpose)
    try:
        if follows_script:
            decision = scripted_decision(seat, partner)
        else:
            decision = after_opening(seat, partner, decide_by_strategy(seat, strategy))
    except InvalidOffer as error:
        raise PartnerFailed(f"Its move was illegal. {error}") from None
    decision = _with_scripted_message(partner, _fitted(seat, decision), offers_made)
    if follows_script and partner.model_writes_words:
        return worded_by_model(seat, partner, claim, purpose, decision)
    return with_talk(seat, decision) if partner.talks else decision


def _sensible_moves(seat: Seat) -> list[MoveKind]:
    session = seat.session
    is_ruled_out = {
        # Once the other side has entered its deal, it is waiting for nothing else.
        MoveKind.SAY: any(session.floor.entries),
        # Who opens may be the treatment.
        MoveKind.OFFER: not session.offers_made
        and session.setup.first_mover != seat.role
        and MoveKind.SAY in seat.possible_moves,
    }
    return [kind for kind in seat.possible_moves if not is_ruled_out.get(kind)]


def _must_decide(seat: Seat, partner: PartnerSpec) -> bool:
    """A partner that cannot talk answers offers only. Nobody takes the first offer from the first mover."""
    setup, floor = seat.session.setup, seat.session.floor
    if any(floor.entries):
        return True
    is_autopilot = seat.setup.partner is None
    if floor.proposer is not None:
        is_due = floor.proposer != seat.role or (is_autopilot and seat.was_answered_in_words)
        return is_due and not floor.messages_due(setup)
    if not seat.session.offers_made:
        return is_autopilot or setup.first_mover == seat.role
    return seat.may_offer and (is_autopilot or _can_talk(partner))


def _can_talk(partner: PartnerSpec) -> bool:
    return partner.talks or partner.model is not None


def _chat(seat: Seat, partner: PartnerSpec, claim: Claim, purpose: str) -> Decision | None:
    """Autopilot chats only as much as a deal needs, or two programs would never stop."""
    is_wanted = seat.setup.partner or seat.session.floor.messages_due(seat.session.setup)
    if not (is_wanted and _can_talk(partner) and MoveKind.SAY in seat.possible_moves):
        return None
    if partner.model:
        return decide_by_model(seat, partner, claim, purpose, [MoveKind.SAY])
    return small_talk(seat)


def _fitted(seat: Seat, decision: Decision) -> Decision:
    """The nearest move that the protocol allows to one made for alternating offers."""
    session, possible = seat.session, seat.possible_moves
    if decision.kind == MoveKind.ACCEPT and session.setup.closes_in_private:
        return replace(decision, kind=MoveKind.ENTER, offer=session.offer)
    if decision.kind != MoveKind.OFFER or seat.may_offer:
        return decision
    if any(session.floor.entries):
        is_own = session.floor.proposer == seat.role
        return Decision(MoveKind.ENTER, session.offer if is_own else decision.offer)
    return Decision(MoveKind.REJECT if MoveKind.REJECT in possible else MoveKind.END)


def _with_scripted_message(partner: PartnerSpec, decision: Decision, offers_made: int) -> Decision:
    message = scripted_message(partner, offers_made)
    return replace(decision, message=message) if message and decision.kind == MoveKind.OFFER else decision
