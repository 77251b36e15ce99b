"""Who sits in a negotiation's seats when a person does not."""

from contextlib import suppress

from negotiation.decisions import Decision, MoveKind
from negotiation.domains.base import Domain
from negotiation.specs import MAX_STEPS, SessionSetup
from negotiation.strategies import Strategy, Turn
from odrl.bargaining.documents import NegotiationInfeasible
from odrl.dataspace.domain import DOMAIN, DataspaceDomain
from odrl.dataspace.protocol.policies import terms_of_ours
from odrl.policies.model import PolicyError
from odrl.policies.reader import read_policy


class ConnectorBambon:
    """It answers the partner's exact terms, and is not held to the desk's issues."""

    def __init__(self, domain: Domain, role: int, setup: SessionSetup) -> None:
        assert isinstance(domain, DataspaceDomain)
        self._domain, self._terms = domain, domain.terms
        self._steps = setup.n_steps or MAX_STEPS
        self._bambon = domain.terms.bambon(setup.seed)
        self._bid = domain.terms.ours

    def decide(self, turn: Turn) -> Decision:
        if turn.offer is not None:
            offer = self._terms.read(self._domain.terms_of(turn.offer))
            # Where no new bid can be checked or sent, the last one stands.
            with suppress(NegotiationInfeasible, PolicyError):
                signals, answer = self._bambon.observe(offer, max(0, self._steps - turn.moves_made // 2 - 1))
                if signals is not None:
                    return Decision(MoveKind.ACCEPT)
                if not self._terms.breaches(bid := terms_of_ours(read_policy(answer))):
                    self._bid = bid
        return Decision(MoveKind.OFFER, self._domain.outcome_of(self._bid))


BAMBON = Strategy(
    "Bambon (connector)",
    "Bambon",
    "",
    ConnectorBambon,
    domains=frozenset({DOMAIN}),
    reads_messages=False,
    is_listed=False,
)
PARTNER = Strategy(
    "Dataspace partner",
    "A partner's connector",
    "",
    None,
    domains=frozenset({DOMAIN}),
    is_listed=False,
    is_outside=True,
)
STRATEGIES = [BAMBON, PARTNER]
