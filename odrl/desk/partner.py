"""Bambon at the desk, as a partner or as a person's autopilot."""

from typing import Any

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import Domain, Outcome
from negotiation.specs import MAX_STEPS, SessionSetup
from negotiation.strategies import Strategy, Turn
from odrl.bargaining.bambon import Bambon
from odrl.bargaining.first_pacing import FirstBambon
from odrl.bargaining.pacing import open_ended_turns
from odrl.desk.domain import DOMAIN, ODRLDomain
from odrl.policies.reader import read_policy
from parley.welfare import TOLERANCE

# Bambon counts turns, so a time limit is told to it as this many. The pace so far would mislead it:
# a person's first turn, spent reading, is by far their longest.
TURNS_IN_A_TIME_LIMIT = 12
# On a scenario of format 1, Bambon hears of the deadline only when this many turns are left.
_FIRST_CLOSING_TURNS = 2


class BambonPlayer:
    """It is given the contract and its own side, and nothing of the other side's hard policy."""

    def __init__(self, domain: Domain, role: int, setup: SessionSetup) -> None:
        assert isinstance(domain, ODRLDomain)
        self._contract, self._side, self._setup = domain.contract, domain.sides[role], setup
        self._reserved_value = setup.scenario.roles[role].reserved_value
        self._bid = self._side.best
        opening = self._contract.to_policy(self._bid)
        self._steps = setup.n_steps or MAX_STEPS
        self._is_first_format = domain.is_first_format
        settings: dict[str, Any] = {"role": self._side.odrl_role, "seed": setup.seed}
        if self._is_first_format:
            # With these two limits out of reach, it never withdraws.
            settings |= {"max_rounds": self._steps * 3 // 2, "hopeless_window": MAX_STEPS + 1}
        agent = FirstBambon if self._is_first_format else Bambon
        self._bambon = agent("Bambon", opening, self._side.hard, **settings)

    def decide(self, turn: Turn) -> Decision:
        if turn.offer is not None:
            signals, answer = self._bambon.observe(
                self._contract.to_policy(turn.offer), self._rounds_left(turn)
            )
            if signals is not None and self._beats_no_deal(turn.offer):
                return Decision(MoveKind.ACCEPT)
            # Fitting a lawful bid to the desk's issues can carry it over a limit.
            bid = self._side.nearest_lawful(self._contract.to_outcome(read_policy(answer), self._bid))
            if bid is not None and self._beats_no_deal(bid):
                self._bid = bid
        return Decision(MoveKind.OFFER, dict(self._bid))

    def _beats_no_deal(self, outcome: Outcome) -> bool:
        return self._side.utility(outcome) >= self._reserved_value - TOLERANCE

    def _rounds_left(self, turn: Turn) -> int | None:
        left = self._steps - turn.moves_made // 2 - 1
        if turn.relative_time > self._setup.relative_time(turn.moves_made, 0):
            left = min(left, int((1 - turn.relative_time) * TURNS_IN_A_TIME_LIMIT))
        if self._is_first_format:
            return max(0, left) if left <= _FIRST_CLOSING_TURNS else None
        if not (self._setup.n_steps or self._setup.time_limit):
            # Its pace is the one that it has with no deadline, but at the desk it never withdraws.
            left = min(left, max(1, open_ended_turns(self._bambon.parameters) - turn.moves_made // 2))
        return max(0, left)


BAMBON = Strategy(
    "Bambon",
    "Bambon",
    "Learns what you need, gives way step by step, and never breaks its own hard limits.",
    BambonPlayer,
    domains=frozenset({DOMAIN}),
)
STRATEGIES = [BAMBON]
