"""A negotiation with a partner as a domain.

A partner's offer need not lie between the two openings. So an outcome holds the exact terms, which are
what is checked, sent and signed, beside the nearest value of each issue, which is what the desk edits.
"""

from collections.abc import Mapping
from functools import cached_property
from random import Random
from typing import Any

from negotiation.domains.base import Domain, InvalidOffer, Outcome
from negotiation.specs import ScenarioSpec
from odrl.bargaining.changes import changes
from odrl.dataspace.protocol.messages import require_type
from odrl.dataspace.protocol.policies import terms_in, terms_of_ours
from odrl.dataspace.protocol.states import PROVIDER
from odrl.dataspace.terms import Terms
from odrl.desk.contract import Contract
from odrl.desk.domain import ContractDomain
from odrl.desk.side import Side
from odrl.policies.model import Document, Policy, PolicyError
from odrl.policies.sentences import describe_policy
from parley.documents import DocumentError, parse

DOMAIN = "dataspace"
TERMS = "@terms"


class DataspaceDomain(ContractDomain):
    def __init__(self, scenario: ScenarioSpec) -> None:
        super().__init__(scenario)
        self.terms = terms = parse(Terms, scenario.terms, scenario.title)
        ours, theirs = terms.read(terms.ours), terms.read(terms.theirs)
        try:
            contract = Contract(ours, theirs) if terms.role == PROVIDER else Contract(theirs, ours)
            # Nothing is known of the partner's hard policy.
            hard = [terms.hard if role == terms.role else Policy() for role in (0, 1)]
            self.lay_out(contract, (Side(contract, 0, hard[0]), Side(contract, 1, hard[1])))
        except PolicyError:
            # The openings are the same, or differ in too much. A person can still accept, insist or end.
            contract = Contract(ours, ours, may_be_fixed=True)
            self.lay_out(contract, (Side(contract, 0, Policy()), Side(contract, 1, Policy())))

    def outcome_of(self, terms: Document) -> Outcome:
        nearest = self.contract.to_outcome(self.terms.read(terms), self.contract.opening(self.terms.role))
        return nearest | {TERMS: terms}

    def terms_of(self, outcome: Outcome) -> Document:
        return outcome.get(TERMS) or terms_of_ours(self.contract.to_policy(outcome))

    def validate(self, offer: Any) -> Outcome:
        """The exact terms stay until an issue is edited."""
        if not isinstance(offer, Mapping):
            return Domain.validate(self, offer)
        values = {name: value for name, value in offer.items() if name != TERMS}
        try:
            if isinstance(given := offer.get(TERMS), dict):
                contexts = require_type({**given, "@type": "Offer"}, "Offer")["@context"]
                rules = {key: part for key, part in given.items() if key != "@context"}
                if (exact := self.outcome_of(terms_in(rules, contexts))) == offer:
                    return exact
            values = super().validate(values)
            return values | {TERMS: self.terms_of(values)}
        except (PolicyError, DocumentError) as error:
            raise InvalidOffer(f"This offer cannot be sent: {error}") from None

    def is_whole(self, offer: Outcome) -> bool:
        return all(issue.name in offer for issue in self.issues)

    def describe(self, outcome: Outcome) -> list[tuple[str, str]]:
        exact = self.terms.read(self.terms_of(outcome))
        if not self.issues:
            return [("Terms", " ".join(describe_policy(exact)[1:]))]
        differences = changes(self.contract.to_policy(outcome), exact)
        return [*super().describe(outcome), ("Other differences", "; ".join(differences) or "none")]

    def breaches(self, role: int, outcome: Outcome) -> list[str]:
        if role != self.terms.role or not (found := self.terms.breaches(self.terms_of(outcome))):
            return []
        in_brief = super().breaches(role, outcome)
        return in_brief if len(in_brief) == len(found) else found

    def utility(self, role: int, outcome: Outcome) -> float:
        return super().utility(role, outcome) if self.issues else 1.0

    def best_outcome(self, role: int) -> Outcome:
        return dict(self._own_opening if role == self.terms.role else self.outcome_of(self.terms.theirs))

    @cached_property
    def _own_opening(self) -> Outcome:
        return self.outcome_of(self.terms.ours)

    def sample(self, role: int, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
        return super().sample(role, low, high, count, rng) if self.issues else []

    def fixed_terms(self, role: int) -> list[str]:
        return super().fixed_terms(role) if self.issues else []
