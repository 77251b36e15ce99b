"""Bambon and the veto shim as NegMAS negotiators. Importing this module imports NegMAS."""

import math
from functools import cache
from typing import Any

from negmas import LinearAdditiveUtilityFunction, make_issue, make_os
from negmas.preferences.value_fun import TableFun
from negmas.sao import ResponseType, SAONegotiator, SAOResponse, SAOState

from odrl.bargaining.bambon import Bambon
from odrl.bargaining.documents import NegotiationInfeasible
from odrl.checking import Reading, Role
from odrl.outcomes.space import LawfulGrid, ODRLOutcomeSpace, Outcome
from odrl.policies.model import Document, Policy
from odrl.policies.reader import read_policy

__all__ = ["BambonNegotiator", "negmas_space", "negmas_utility", "with_veto"]


def negmas_space(space: ODRLOutcomeSpace) -> Any:
    """The grid as a NegMAS outcome space, whose outcomes are the same tuples of indices."""
    return make_os([make_issue(list(range(len(d.options))), name=d.name) for d in space.dimensions])


def negmas_utility(
    space: ODRLOutcomeSpace,
    role: Role,
    reserved_value: float = 0.0,
    *,
    penalty: float = 0.0,
    lawful: LawfulGrid | None = None,
) -> Any:
    """`space.utility` for NegMAS, less `penalty` × the share of issues that `lawful` bars."""
    tables = []
    for index, (dimension, best) in enumerate(zip(space.dimensions, space.opening(role), strict=True)):
        levels = range(len(dimension.options))
        allowed = lawful.levels(index) if lawful and penalty else levels
        values = {
            level: dimension.similarity(level, best) - penalty * (level not in allowed) for level in levels
        }
        tables.append(TableFun(values))
    return LinearAdditiveUtilityFunction(
        values=tables,
        weights=[1 / len(tables)] * len(tables),
        outcome_space=negmas_space(space),
        reserved_value=reserved_value,
    )


class BambonNegotiator(SAONegotiator):
    """Plays one side of an alternating-offers mechanism. `parameters` are further arguments of `Bambon`."""

    def __init__(
        self,
        space: ODRLOutcomeSpace,
        hard_policy: Document | Policy | None,
        role: Role,
        reading: Reading = "strict",
        *,
        name: str = "Bambon",
        ufun: Any = None,
        parameters: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(name=name, ufun=ufun)
        self._space = space
        self._lawful = LawfulGrid.of(space, hard_policy, role, reading)
        self._bid = self._lawful.nearest(space.opening(role))
        opening = space.to_policy(self._bid or space.opening(role))
        self.bambon = Bambon(name, opening, hard_policy, role=role, reading=reading, **(parameters or {}))

    def propose(self, state: SAOState, dest: str | None = None) -> Outcome | None:
        return self._bid

    def respond(self, state: SAOState, source: str | None = None) -> ResponseType:
        if state.current_offer is None:
            return ResponseType.REJECT_OFFER
        offer = self._space.to_policy(tuple(state.current_offer))
        try:
            signals, answer = self.bambon.observe(offer, self._rounds_left(state))
        except NegotiationInfeasible:
            return ResponseType.END_NEGOTIATION
        if signals is not None:
            return ResponseType.ACCEPT_OFFER
        bid = read_policy(answer)
        snapped = self._space.to_outcome(bid)
        # A grid has no place for a deal on some actions alone. Snapping can carry a lawful bid over a bound.
        if len(bid.rules) >= len(self._space.to_policy(snapped).rules):
            self._bid = self._lawful.nearest(snapped) or self._bid
        return ResponseType.END_NEGOTIATION if self._bid is None else ResponseType.REJECT_OFFER

    def _rounds_left(self, state: SAOState) -> int | None:
        """Our turns after this one, by the mechanism's limit on steps, or on time at the pace so far."""
        limits = []
        if self.nmi.n_steps is not None and math.isfinite(self.nmi.n_steps):
            limits.append(self.nmi.n_steps - state.step - 1)
        if self.nmi.time_limit is not None and math.isfinite(self.nmi.time_limit):
            pace = max(state.time, 1e-6) / (state.step + 1)
            limits.append(int((self.nmi.time_limit - state.time) / pace))
        return max(0, int(min(limits))) if limits else None


class _Veto:
    """Comes before a NegMAS negotiator's own class, so that the strategy itself is not changed."""

    def __init__(self, lawful: LawfulGrid, /, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._vetoing = lawful

    def __call__(self, state: SAOState, dest: str | None = None) -> SAOResponse:
        """Covers the strategies that answer here, and never call `propose` or `respond`."""
        answer = super().__call__(state, dest=dest)  # type: ignore[misc]
        accepts = answer.response == ResponseType.ACCEPT_OFFER
        outcome = state.current_offer if accepts else getattr(answer.outcome, "outcome", answer.outcome)
        if outcome is None or self._vetoing.allows(tuple(outcome)):
            return answer
        return SAOResponse(ResponseType.REJECT_OFFER, self._vetoing.nearest(tuple(outcome)))

    def propose(self, state: SAOState, dest: str | None = None) -> Outcome | None:
        proposal = super().propose(state, dest=dest)  # type: ignore[misc]
        outcome = getattr(proposal, "outcome", proposal)
        return None if outcome is None else self._vetoing.nearest(tuple(outcome))

    def respond(self, state: SAOState, source: str | None = None) -> ResponseType:
        response = super().respond(state, source=source)  # type: ignore[misc]
        accepts = getattr(response, "response", response) == ResponseType.ACCEPT_OFFER
        if accepts and not self._vetoing.allows(tuple(state.current_offer)):
            return ResponseType.REJECT_OFFER
        return response


@cache
def with_veto(strategy: type) -> type:
    """A NegMAS negotiator class that vetoes unlawful acceptances and repairs unlawful proposals.

    It takes a `LawfulGrid`, then the strategy's own keyword arguments.
    """
    return type(f"Vetoed{strategy.__name__}", (_Veto, strategy), {})
