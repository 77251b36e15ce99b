"""An ODRL scenario as a domain. Role 0 is the provider, and role 1 the consumer."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any, Literal

from negotiation.domains.base import Domain, Download, Feature, FrontierPoint, Issue, Outcome
from negotiation.specs import ScenarioSpec, Spec
from odrl.checking.unread import tolerating
from odrl.desk import search
from odrl.desk.contract import Contract
from odrl.desk.side import Side
from odrl.policies.files import naming, refuse_typos
from odrl.policies.model import Document, Policy, PolicyError
from odrl.policies.reader import read_policy
from odrl.policies.writer import write_policy
from odrl.scenarios import DOCUMENTS, Scenario
from parley.documents import DocumentError, parse

DOMAIN = "odrl"
FORMAT_VERSION = 2


class ODRLTerms(Spec):
    format_version: Literal[1, 2] = 1
    """A scenario of format 1 keeps the issues and the Bambon with which its sessions were played."""
    provider: Document
    consumer: Document
    hard_provider: Document
    hard_consumer: Document

    def policy(self, name: str) -> Policy:
        with naming(name):
            return refuse_typos(read_policy(getattr(self, name)))


class ContractDomain(Domain):
    """The issues of a contract, and each side's limits on them."""

    editor_module = "odrl/desk.js"

    def lay_out(self, contract: Contract, sides: tuple[Side, Side]) -> None:
        self.contract, self.sides = contract, sides
        self._fields = {field.name: field for field in contract.fields}
        self.issues = [
            replace(field.issue, description=f"{section.sentence} {field.issue.description}".strip())
            for section in contract.sections([role.name for role in self.scenario.roles])
            for field in section.fields
        ]

    def read_value(self, issue: Issue, value: Any) -> Any:
        return self._fields[issue.name].read(value)

    def describe_value(self, issue: Issue, value: Any) -> str:
        return self._fields[issue.name].describe(value)

    def utility(self, role: int, outcome: Outcome) -> float:
        return self.sides[role].utility(outcome)

    def utility_range(self, role: int) -> tuple[float, float]:
        return 0.0, self.utility(role, self.sides[role].best)

    def best_outcome(self, role: int) -> Outcome:
        return dict(self.sides[role].best)

    def sample(self, role: int, low: float, high: float, count: int, rng: Random) -> list[Outcome]:
        return search.sample(self.sides[role], role, low, high, count, rng)

    def breaches(self, role: int, outcome: Outcome) -> list[str]:
        return self.sides[role].breaches(outcome)

    def hard_limits(self, role: int) -> list[str]:
        return self.sides[role].hard_limits

    def fixed_terms(self, role: int) -> list[str]:
        return self.contract.fixed_sentences(self.sides[role].parties)

    def editor_settings(self, role: int) -> dict[str, Any]:
        side = self.sides[role]
        sections = self.contract.sections(side.parties)
        return {
            "sections": [
                {
                    "opening": section.sentence.removesuffix("."),
                    "fields": [
                        {
                            "name": field.name,
                            "limit": side.limits[field.name].words,
                            **field.settings(role),
                            **side.limits[field.name].settings,
                        }
                        for field in section.fields
                    ],
                }
                for section in sections
                if section.fields
            ],
            "fixed": [section.sentence for section in sections if not section.fields],
        }


class ODRLDomain(ContractDomain):
    features = frozenset({Feature.FRONTIER})

    def __init__(self, scenario: ScenarioSpec) -> None:
        super().__init__(scenario)
        terms = parse(ODRLTerms, scenario.terms, scenario.title)
        self.is_first_format = is_first = terms.format_version == 1
        try:
            self.documents = documents = Scenario(**{name: terms.policy(name) for name in DOCUMENTS}, meta={})
            contract = Contract(documents.provider, documents.consumer, as_written=is_first)
            hard = [documents.hard_provider, documents.hard_consumer]
            if is_first:
                hard = [tolerating(each, documents.provider, documents.consumer) for each in hard]
            self.lay_out(contract, (Side(contract, 0, hard[0]), Side(contract, 1, hard[1])))
            # A stored scenario opens even if a stricter check has since left one side no offer.
            for side in () if is_first else self.sides:
                side.require_an_offer()
        except PolicyError as error:
            raise DocumentError(f"{scenario.title}: {error}") from None

    def frontier(self) -> Sequence[FrontierPoint] | None:
        return self._frontier or None

    @cached_property
    def _frontier(self) -> list[FrontierPoint]:
        return search.lawful_frontier(self.contract, self.sides)

    def agreement_download(self, outcome: Outcome) -> Download:
        agreement = write_policy(self.contract.to_policy(outcome)._replace(type="Agreement"))
        # An agreement is not the provider's offer, so it cannot keep that offer's identifier.
        agreement["@id"] = uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(agreement, sort_keys=True)).urn
        content = json.dumps(agreement, indent=2, ensure_ascii=False) + "\n"
        return Download("agreement.json", "application/ld+json", content.encode())
