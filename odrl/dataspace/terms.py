"""What a negotiation freezes when it begins, and how an offer or an agreement is judged by it."""

from typing import Any, Literal, Self

from negotiation.specs import Spec
from odrl.bargaining.alignment import with_duties_like
from odrl.bargaining.bambon import Bambon
from odrl.bargaining.changes import changes
from odrl.bargaining.documents import NegotiationInfeasible
from odrl.bargaining.issues import laid_out
from odrl.bargaining.stance import Stance
from odrl.checking import explain_hard_violations
from odrl.checking.meaning import identity
from odrl.checking.violations import ROLES
from odrl.dataspace.protocol.messages import Envelope
from odrl.dataspace.protocol.policies import PARTIES, read_terms, read_whole
from odrl.dataspace.protocol.states import CONSUMER
from odrl.policies.model import Document, Named, Policy, PolicyError, Rule, spread
from odrl.policies.names import compact
from odrl.policies.reader import read_policy


class Terms(Spec):
    format_version: Literal[1] = 1
    role: int
    target: str
    assigner: str
    assignee: str
    has_own_name: bool
    """If not, we go by whatever the partner calls us."""
    ours: Document
    theirs: Document
    """Each side's opening, in the protocol's form."""
    hard_policy: Document

    def read(self, terms: Document) -> Policy:
        """With this negotiation's target and parties."""
        policy = read_terms(terms)
        return policy._replace(shared=self._with_parties(policy.shared, Rule("policy")))

    @property
    def hard(self) -> Policy:
        """A hard rule that names no target or party is about this negotiation's."""
        policy = read_policy(self.hard_policy)
        return policy._replace(rules=tuple(self._with_parties(rule, policy.shared) for rule in policy.rules))

    def _with_parties(self, rule: Rule, shared: Rule) -> Rule:
        stated = dict(shared.relations + rule.relations)
        added = [(name, (Named(compact(getattr(self, name))),)) for name in PARTIES if name not in stated]
        return rule._replace(relations=tuple(sorted([*rule.relations, *added])))

    def as_called_in(self, policy: Document) -> Self:
        """With the name that the partner gives us, if we have none of our own."""
        name = policy.get(ROLES[self.role])
        is_theirs = name == getattr(self, ROLES[1 - self.role])
        return (
            self
            if self.has_own_name or is_theirs or not name
            else self.model_copy(update={ROLES[self.role]: name})
        )

    def require_parties(self, policy: Document) -> None:
        known = self.as_called_in(policy)
        for name in PARTIES:
            if policy.get(name, getattr(known, name)) != getattr(known, name):
                raise PolicyError(f'its {name} must be "{getattr(known, name)}".')

    def stated_in_offers(self) -> dict[str, str]:
        is_named = self.has_own_name or self.role != CONSUMER
        return {name: getattr(self, name) for name in PARTIES if is_named or name != "assignee"}

    def breaches(self, terms: Document) -> list[str]:
        """They quote the hard policy, so the partner must never get them."""
        try:
            return explain_hard_violations(self.read(terms), self.hard, ROLES[self.role])
        except PolicyError as error:
            return [f"It cannot be checked: {error}"]

    def bambon(self, seed: int = 0) -> Bambon:
        # A connector that takes no counter-offers must get its first request agreed.
        settings: dict[str, Any] = {"seed": seed, "no_agreement_until": 0}
        return Bambon("Bambon", self.read(self.ours), self.hard, role=ROLES[self.role], **settings)

    def is_acceptable(self, terms: Document) -> bool:
        """Whether Bambon would take it rather than nothing."""
        try:
            return self.bambon().observe(self.read(terms), rounds_left=0)[0] is not None
        except (NegotiationInfeasible, PolicyError):
            return False

    def obstacles(self, terms: Document) -> list[str]:
        """What stands in the way of signing these terms. For our side only."""
        if breaches := self.breaches(terms):
            return breaches
        opening = laid_out(self.read(self.ours))
        offer = with_duties_like(laid_out(self.read(terms)), opening)
        conformed = Stance(opening, self.hard, ROLES[self.role], "strict").conform(offer)
        return [
            f"We did not ask for this. It {line}"
            if line.startswith("adds")
            else f"This must match our opening: {line}"
            for line in changes(conformed, offer)
        ]

    def faults_of(self, agreement: Envelope, offer: Document) -> list[str]:
        """Why the partner's agreement is not the offer that was accepted. The partner may be told."""
        known = self.as_called_in(agreement.policy)
        try:
            agreed = read_whole(agreement.policy, agreement.contexts)
            if changed := changes(known.read(offer), agreed):
                return changed
            is_lawful = not explain_hard_violations(agreed, known.hard, ROLES[self.role])
        except PolicyError as error:
            return [str(error).removeprefix("agreement: ")]
        return (
            []
            if is_lawful
            else ["it is written in a way that cannot be checked, such as under a new context"]
        )


def only_name_in(policy: Policy, relation: str) -> str:
    """Whom or what all of a policy's permissions name, if they agree on one."""
    rules = [rule for rule in spread(policy).rules if rule.kind == "permission"] or [policy.shared]
    names = {tuple(map(identity, dict(rule.relations).get(relation, ()))) for rule in rules}
    only = names.pop() if len(names) == 1 else ()
    return only[0] if len(only) == 1 else ""
