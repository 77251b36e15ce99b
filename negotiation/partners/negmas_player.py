"""A NegMAS negotiator in one seat. NegMAS's types stay in this file."""

from django.utils.module_loading import import_string
from negmas import LinearAdditiveUtilityFunction, make_issue, make_os
from negmas.preferences.value_fun import TableFun
from negmas.sao import ResponseType, SAOMechanism, SAONegotiator, SAOState

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import Domain, Outcome
from negotiation.partners.strategies import PartnerFailed, Turn
from negotiation.specs import SessionSetup

RIVAL = "rival"


class NegmasPlayer:
    """NegMAS sees each option as its index, since the order of a set of strings varies between runs.

    The mechanism is never run: it would keep its own clock, and ask again after an exception.
    """

    def __init__(self, negotiator_path: str, domain: Domain, role: int, setup: SessionSetup) -> None:
        self.issues = domain.issues
        table = domain.table(role) or []
        space = make_os([make_issue(len(issue.values), issue.name) for issue in self.issues])
        utility = LinearAdditiveUtilityFunction(
            [TableFun(dict(enumerate(entry.scores))) for entry in table],
            weights=[entry.weight for entry in table],
            outcome_space=space,
            reserved_value=setup.scenario.roles[role].reserved_value,
        )
        self.negotiator = import_string(negotiator_path)(id="self", name="self")
        self.mechanism = SAOMechanism(outcome_space=space, n_steps=setup.n_steps, time_limit=setup.time_limit)
        self.mechanism.add(self.negotiator, ufun=utility)
        self.mechanism.add(SAONegotiator(id=RIVAL, name=RIVAL))
        self.time_limit = setup.time_limit or 0
        self.has_started = False

    def decide(self, turn: Turn) -> Decision:
        # Negotiators read the clock from the mechanism's state as well as from their argument.
        state: SAOState = self.mechanism.state
        state.running = state.started = True
        state.step, state.relative_time = turn.moves_made // 2, turn.relative_time
        state.time = turn.relative_time * self.time_limit
        if not self.has_started:
            self.negotiator._on_negotiation_start(state)
            self.has_started = True
        if turn.offer is not None:
            state.current_offer = tuple(issue.values.index(turn.offer[issue.name]) for issue in self.issues)
            state.current_proposer = state.last_negotiator = RIVAL
            self.negotiator.on_partner_proposal(state, RIVAL, state.current_offer)
        answer = self.negotiator(state)
        if answer.response == ResponseType.ACCEPT_OFFER:
            return Decision(MoveKind.ACCEPT)
        # In NegMAS, rejecting without a counter-offer ends the negotiation too.
        if answer.response == ResponseType.END_NEGOTIATION or answer.outcome is None:
            return Decision(MoveKind.END)
        return Decision(MoveKind.OFFER, self._outcome(answer.outcome))

    def _outcome(self, indices: tuple[int, ...]) -> Outcome:
        pairs = list(zip(self.issues, indices, strict=False))
        if len(indices) != len(self.issues) or any(i not in range(len(issue.values)) for issue, i in pairs):
            raise PartnerFailed(f"It offered {indices!r}, which is not an outcome.")
        return {issue.name: issue.values[index] for issue, index in pairs}
