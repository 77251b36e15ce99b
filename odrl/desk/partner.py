"""Bambon at the desk, as a partner or as a person's autopilot."""

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import Domain, Outcome
from negotiation.partners.strategies import Strategy, Turn
from negotiation.specs import MAX_STEPS, SessionSetup
from odrl.bargaining.bambon import Bambon
from odrl.desk.domain import DOMAIN, ODRLDomain
from odrl.policies.reader import read_policy
from parley.welfare import TOLERANCE

# Bambon counts turns, so a time limit is told to it as this many. The pace so far would mislead it:
# a person's first turn, spent reading, is by far their longest.
TURNS_IN_A_TIME_LIMIT = 12
# Told of a deadline, Bambon hardly moves until it is near, which beats programs and drives people away.
# So it bargains at its open-ended pace, and hears of the deadline when this many turns are left.
CLOSING_TURNS = 2


class BambonPlayer:
    """It is given the contract and its own side, and nothing of the other side's hard policy."""

    def __init__(self, domain: Domain, role: int, setup: SessionSetup) -> None:
        assert isinstance(domain, ODRLDomain)
        self._contract, self._side, self._setup = domain.contract, domain.sides[role], setup
        self._reserved_value = setup.scenario.roles[role].reserved_value
        self._bid = self._side.best
        opening = self._contract.to_policy(self._bid)
        self._steps = setup.n_steps or MAX_STEPS
        # With these two limits out of reach, it never withdraws.
        self._bambon = Bambon(
            "Bambon",
            opening,
            self._side.hard,
            role=self._side.odrl_role,
            seed=setup.seed,
            max_rounds=self._steps * 3 // 2,
            hopeless_window=MAX_STEPS + 1,
        )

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
        return max(0, left) if left <= CLOSING_TURNS else None


BAMBON = Strategy(
    "Bambon",
    "Bambon",
    "Learns what you need, gives way step by step, and never breaks its own hard limits.",
    BambonPlayer,
    domains=frozenset({DOMAIN}),
)
STRATEGIES = [BAMBON]
