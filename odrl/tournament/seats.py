"""All that an agent is given, and how it takes its seat. Importing this module imports NegMAS."""

from dataclasses import dataclass
from inspect import signature
from pkgutil import resolve_name
from typing import Any

from odrl.checking import Reading, Role
from odrl.outcomes.negotiators import BambonNegotiator, with_veto
from odrl.outcomes.space import LawfulGrid, ODRLOutcomeSpace
from odrl.policies.model import Document
from odrl.tournament.config import ORACLE, STRATEGIES, Agent

__all__ = ["Seat"]


@dataclass(frozen=True)
class Seat:
    """Nothing here comes from the rival's hard policy, the witness, or the rival's name."""

    role: Role
    reading: Reading
    opening: Document
    hard_policy: Document
    space: ODRLOutcomeSpace
    ufun: Any
    seed: int

    def lawful_grid(self) -> LawfulGrid:
        return LawfulGrid.of(self.space, self.hard_policy, self.role, self.reading)


class SeatedBambon(BambonNegotiator):
    def __init__(self, seat: Seat, **parameters: Any) -> None:
        super().__init__(
            seat.space,
            seat.hard_policy,
            seat.role,
            seat.reading,
            ufun=seat.ufun,
            parameters={"seed": seat.seed, **parameters},
        )


def strategy_of(agent: Agent) -> Any:
    return resolve_name(STRATEGIES.get(agent.strategy, agent.strategy))


def take_seat(agent: Agent, seat: Seat, rival: Seat) -> Any:
    """A class gets the whole seat if it has a `seat` argument, and else only the utility function."""
    strategy = strategy_of(agent)
    given = {"seat": seat} if "seat" in signature(strategy.__init__).parameters else {"ufun": seat.ufun}
    if agent.strategy == ORACLE:
        given["rival"] = rival
    if agent.veto:
        return with_veto(strategy)(seat.lawful_grid(), **given, **agent.parameters)
    return strategy(**given, **agent.parameters)
