"""The veto-and-repair shim, which keeps any strategy inside a hard policy."""

from typing import Any, Protocol

from odrl.bargaining.documents import NegotiationInfeasible, retyped
from odrl.bargaining.repair import Guard
from odrl.checking import Reading, Role, limits_of
from odrl.policies.model import Document, Policy
from odrl.policies.reader import read_policy
from odrl.policies.writer import write_policy


class Strategy(Protocol):
    def observe(self, offer: Document, /) -> tuple[Any, Document]:
        """Returns signals, and a counter-offer or an `odrl:Agreement`."""


class HardPolicyVeto:
    """Passes on a strategy's lawful answers, and turns each unlawful one into a repaired counter-offer."""

    def __init__(
        self,
        strategy: Strategy,
        hard_policy: Document | Policy | None,
        role: Role | None = None,
        reading: Reading = "strict",
    ) -> None:
        self.strategy = strategy
        self.vetoes = 0
        self._guard = Guard(limits_of(hard_policy, role, reading))

    def observe(self, offer: Document) -> tuple[Any, Document]:
        signals, answer = self.strategy.observe(offer)
        policy = read_policy(answer)
        if self._guard.allows(policy):
            if policy.type != "Agreement" or _terms(policy) == _terms(read_policy(offer)):
                return signals, answer
            # The rival never offered these terms, so they are a proposal and not yet a contract.
            return None, retyped(answer, policy, "Offer")
        self.vetoes += 1
        repaired = self._guard.repair(policy)
        document = repaired and write_policy(repaired._replace(type="Offer"))
        if not document or not self._guard.allows(read_policy(document)):
            raise NegotiationInfeasible(
                "The strategy's answer breaks the hard policy, and no repair was found."
            )
        return None, document


def _terms(policy: Policy) -> tuple[object, ...]:
    return policy.rules, policy.shared._replace(extras=()), policy.conflict
