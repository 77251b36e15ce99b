"""Turning four ODRL documents into a scenario of the platform."""

from negotiation.specs import RoleSpec, ScenarioSpec
from odrl.bargaining.feasibility import different_assets
from odrl.checking.violations import ROLES
from odrl.desk.contract import Contract
from odrl.desk.domain import DOMAIN, FORMAT_VERSION, ODRLTerms
from odrl.policies.model import PolicyError
from odrl.policies.writer import write_policy
from odrl.scenarios import DOCUMENTS, Scenario

_POSITIONS = ("You hold the data, and set the terms of its use.", "You want to use the data.")
_ADVICE = (
    "The closer a deal is to your opening offer, the more points you get. "
    "You also have **hard limits**: you can neither offer nor accept a deal that breaks one. "
    "The other side has its own, and neither of you can see the other's."
)


def scenario_spec(scenario: Scenario) -> ScenarioSpec:
    """Raises `PolicyError` if the openings are about different assets, or leave nothing or too much open."""
    if clash := different_assets(scenario.provider, scenario.consumer):
        raise PolicyError(clash)
    contract = Contract(scenario.provider, scenario.consumer)
    roles = []
    for role, position, parties in zip(ROLES, _POSITIONS, (("you", "they"), ("they", "you")), strict=True):
        brief = f"{position} {_ADVICE}"
        if fixed := contract.fixed_sentences(parties):
            brief += "\n\nIn every deal: " + " ".join(fixed)
        roles.append(RoleSpec(name=scenario.role_name(role), brief=brief))
    terms = ODRLTerms(
        format_version=FORMAT_VERSION, **{name: write_policy(getattr(scenario, name)) for name in DOCUMENTS}
    )
    return ScenarioSpec(
        title=scenario.title,
        story=scenario.story,
        roles=(roles[0], roles[1]),
        domain=DOMAIN,
        terms=terms.model_dump(),
    )
