"""`bambon` 2.0.5 as an agent of the tournament. docs/odrl/tournament.md says how to run it."""

import copy
from importlib.metadata import version
from typing import Any

from bambon.models.models import NegotiationInfeasible
from bambon.negotiator import Bambon
from negmas.sao import ResponseType, SAONegotiator, SAOState

from benchmarks.odrl_self_play import PEER_VERSION
from odrl.outcomes.space import Outcome
from odrl.policies.model import Constraint, Document, Value
from odrl.policies.vocabulary import RULE_KINDS
from odrl.tournament.seats import Seat

if version("bambon") != PEER_VERSION:
    raise ImportError(f"bambon {version('bambon')} is installed, not {PEER_VERSION}")


class Peer(SAONegotiator):
    """It is told the deadline, where one is known. Its bids are checked again after snapping, as ours are."""

    def __init__(self, seat: Seat, **parameters: Any) -> None:
        super().__init__(ufun=seat.ufun)
        self._seat, self._parameters = seat, parameters
        self._lawful = seat.lawful_grid()
        self._bid = self._lawful.nearest(seat.space.opening(seat.role))

    def on_negotiation_start(self, state: SAOState) -> None:
        super().on_negotiation_start(state)
        self._agent = Bambon(
            name=self._seat.role,
            init_offer=copy.deepcopy(self._seat.opening),
            hard_policy=copy.deepcopy(self._seat.hard_policy),
            deadline=self.nmi.n_steps,
            max_rounds=max(Bambon.max_rounds, (self.nmi.n_steps or 0) + 1),
            **self._parameters,
        )

    def propose(self, state: SAOState, dest: str | None = None) -> Outcome | None:
        return self._bid

    def respond(self, state: SAOState, source: str | None = None) -> ResponseType:
        try:
            signals, answer = self._agent.observe(self._seat.space.to_odrl(state.current_offer))
        except NegotiationInfeasible:
            return ResponseType.END_NEGOTIATION
        if signals is not None:
            return ResponseType.ACCEPT_OFFER
        self._bid = self._lawful.nearest(self._snapped(answer)) or self._bid
        return ResponseType.REJECT_OFFER

    def _snapped(self, answer: Document) -> Outcome:
        """Takes the answer's values alone, as the peer's own adapter does. The grid fixes the operators."""
        assert self._bid is not None
        asked = {
            (kind, rule["action"].removeprefix("odrl:"), term["leftOperand"].removeprefix("odrl:")): term
            for kind in RULE_KINDS
            for rule in answer.get(kind, [])
            for term in rule.get("constraint", [])
        }
        levels = []
        for dimension, level in zip(self._seat.space.dimensions, self._bid, strict=True):
            standing = dimension.options[level]
            term = asked.get((dimension.rule.kind, dimension.rule.action, dimension.operand))
            if term and isinstance(standing, Constraint):
                level = dimension.snap(standing._replace(values=_values(term["rightOperand"])))
            levels.append(level)
        return tuple(levels)


def _values(written: Any) -> tuple[Value, ...]:
    members = sorted(written) if isinstance(written, list | set | tuple) else [written]
    return tuple(Value(each) if isinstance(each, str) else Value(str(each), "json") for each in members)
