"""The strategies that come with Parley."""

from negotiation.domains.base import Domain, Feature
from negotiation.partners.strategies import Player, Strategy
from negotiation.specs import SessionSetup


def negmas_strategy(name: str, description: str, negotiator: str) -> Strategy:
    """A strategy played by the NegMAS negotiator class at this dotted path."""

    def build(domain: Domain, role: int, setup: SessionSetup) -> Player:
        # NegMAS takes seconds to import, and web processes never need it.
        from negotiation.partners.negmas_player import NegmasPlayer

        return NegmasPlayer(negotiator, domain, role, setup)

    return Strategy(name, name, description, build, frozenset({Feature.TABLE, Feature.LISTABLE}))


BUILT_IN = [
    negmas_strategy("Boulware", "Holds firm until late.", "negmas.sao.BoulwareTBNegotiator"),
    negmas_strategy("Conceder", "Gives way early.", "negmas.sao.ConcederTBNegotiator"),
    negmas_strategy("Linear", "Gives way at a steady pace.", "negmas.sao.LinearTBNegotiator"),
    negmas_strategy("Aspiration", "Lowers its sights slowly.", "negmas.sao.AspirationNegotiator"),
    negmas_strategy("NaiveTitForTat", "Matches your concessions.", "negmas.sao.NaiveTitForTatNegotiator"),
    negmas_strategy("MiCRO", "Takes one small step for each of yours.", "negmas.sao.MiCRONegotiator"),
    Strategy("LLM", "A language model", "Decides and writes for itself.", None),
]
