"""A NegMAS negotiator in one seat. NegMAS's types stay in this file."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.utils.module_loading import import_string
from negmas import LinearAdditiveUtilityFunction, make_issue, make_os
from negmas.preferences.value_fun import TableFun
from negmas.sao import ResponseType, SAOMechanism, SAONegotiator, SAOState

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import Domain, Issue, IssueTable, Outcome
from negotiation.specs import MAX_MESSAGE_LENGTH, SessionSetup
from negotiation.strategies import PartnerFailed, Turn

RIVAL = "rival"


class CappedUtility(LinearAdditiveUtilityFunction):
    ceiling: float

    def eval(self, offer: Any) -> float:
        return min(self.ceiling, super().eval(offer))


class NegmasPlayer:
    """The mechanism is never run: it would keep its own clock, and ask again after an exception.

    With `by_index`, the negotiator sees each option as its position in the issue's list.
    """

    def __init__(
        self, negotiator_path: str, domain: Domain, role: int, setup: SessionSetup, *, by_index: bool
    ) -> None:
        self.issues = domain.issues
        table = self.table = domain.table(role) or []
        self.values = [
            range(len(issue.values))
            if by_index
            else list(issue.values)
            if issue.span
            else _as_numbers(issue.values)
            for issue in self.issues
        ]
        space = make_os(
            [
                make_issue(len(values) if by_index else values, issue.name)
                for issue, values in zip(self.issues, self.values, strict=True)
            ]
        )
        utility = (LinearAdditiveUtilityFunction if domain.ceiling is None else CappedUtility)(
            [
                TableFun(dict(zip(values, entry.scores, strict=True)))
                for values, entry in zip(self.values, table, strict=True)
            ],
            weights=[entry.weight for entry in table],
            outcome_space=space,
            reserved_value=setup.scenario.roles[role].reserved_value,
        )
        utility.ceiling = domain.ceiling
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
            # Private, but the public hook alone would not hand it its utility function.
            self.negotiator._on_negotiation_start(state)
            self.has_started = True
        if turn.offer is not None:
            state.current_offer = tuple(
                values[_place(issue, entry, turn.offer[issue.name])]
                for issue, entry, values in zip(self.issues, self.table, self.values, strict=True)
            )
            state.current_proposer = state.last_negotiator = RIVAL
            state.current_data = {"text": turn.message} if turn.message else None
            state.new_offers, state.new_data = [(RIVAL, state.current_offer)], [(RIVAL, state.current_data)]
            self.negotiator.on_partner_proposal(state, RIVAL, state.current_offer)
        answer = self.negotiator(state)
        message = str((answer.data or {}).get("text") or "")
        if len(message) > MAX_MESSAGE_LENGTH:
            message = f"{message[: MAX_MESSAGE_LENGTH - 1]}…"
        if answer.response == ResponseType.ACCEPT_OFFER:
            return Decision(MoveKind.ACCEPT, message=message)
        # In NegMAS, rejecting without a counter-offer ends the negotiation too.
        if answer.response == ResponseType.END_NEGOTIATION or answer.outcome is None:
            return Decision(MoveKind.END, message=message)
        return Decision(MoveKind.OFFER, self._outcome(answer.outcome), message)

    def _outcome(self, offered: tuple[Any, ...]) -> Outcome:
        try:
            return {
                issue.name: issue.values[_position(value, values)]
                for issue, values, value in zip(self.issues, self.values, offered, strict=True)
            }
        except ValueError:
            raise PartnerFailed(f"It offered {offered!r}, which is not an outcome.") from None


def _place(issue: Issue, entry: IssueTable, value: Any) -> int:
    """A typed number between two of the grid counts as the worse one, so that no bad deal is accepted."""
    if not issue.span:
        return issue.values.index(value)
    around = (bisect_right(issue.values, value) - 1, bisect_left(issue.values, value))
    return min(around, key=lambda place: entry.weight * entry.scores[place])


def _as_numbers(labels: Sequence[str]) -> list[Any]:
    """Numbers if every label is one, as in a scenario that came from NegMAS."""
    for kind in (int, float):
        with suppress(ValueError):
            numbers = [kind(label) for label in labels]
            if all(f"{number:.15g}" == label for number, label in zip(numbers, labels, strict=True)):
                return numbers
    return list(labels)


def _position(value: Any, values: Sequence[Any]) -> int:
    """Among texts, a number names an option by its position."""
    is_position = isinstance(values[0], str) and not isinstance(value, str)
    return (range(len(values)) if is_position else values).index(value)
