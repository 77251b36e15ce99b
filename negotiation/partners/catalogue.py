"""The strategies that come with Parley."""

from functools import partial

from negotiation.domains.base import Domain, Feature
from negotiation.specs import SessionSetup
from negotiation.strategies import OUTSIDE, SCRIPT, Player, Strategy

__all__ = ["negmas_strategy"]


def negmas_strategy(name: str, description: str, negotiator: str, *, by_index: bool = False) -> Strategy:
    """A strategy played by the NegMAS negotiator class at this dotted path."""

    def build(domain: Domain, role: int, setup: SessionSetup) -> Player:
        # NegMAS takes seconds to import, and web processes never need it.
        from negotiation.partners.negmas_player import NegmasPlayer

        return NegmasPlayer(negotiator, domain, role, setup, by_index=by_index)

    needs = frozenset({Feature.TABLE, Feature.LISTABLE})
    return Strategy(name, name, description, build, needs, reads_messages=not by_index)


def _no_player(domain: Domain, role: int, setup: SessionSetup) -> Player:
    raise TypeError("A script and an outside agent belong to their partner, and have no player.")


# NegMAS breaks ties by the order of a set, which for strings varies between processes. These never look at
# an option's value, so they see positions, and a replay gives the same answers in any process.
_built_in = partial(negmas_strategy, by_index=True)

BUILT_IN = [
    _built_in("Boulware", "Holds firm until late.", "negmas.sao.BoulwareTBNegotiator"),
    _built_in("Conceder", "Gives way early.", "negmas.sao.ConcederTBNegotiator"),
    _built_in("Linear", "Gives way at a steady pace.", "negmas.sao.LinearTBNegotiator"),
    _built_in("Aspiration", "Lowers its sights slowly.", "negmas.sao.AspirationNegotiator"),
    _built_in("NaiveTitForTat", "Matches your concessions.", "negmas.sao.NaiveTitForTatNegotiator"),
    _built_in("MiCRO", "Takes one small step for each of yours.", "negmas.sao.MiCRONegotiator"),
    Strategy("LLM", "A language model", "Decides and writes for itself.", None),
    Strategy(SCRIPT, "A script", "Makes the offers of its script.", _no_player),
    Strategy(OUTSIDE, "An outside agent", "Runs on its author's machine.", _no_player),
]
