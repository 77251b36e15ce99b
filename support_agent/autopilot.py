"""Who can drive a seat, and the three-way gate."""

from negotiation.partners.strategies import all_strategies
from negotiation.specs import PartnerSpec
from support_agent.models import Assistant
from support_agent.specs import SUPPORT_AGENT_DRIVER

TALKS = " (talks)"

# Names of strategies in PARLEY_PARTNERS. Change the list in place to offer other drivers.
AUTOPILOT_NEGOTIATORS = [
    "Aspiration",
    "NaiveTitForTat",
    "Boulware",
    "Conceder",
    "Linear",
    *(name + TALKS for name in ("Aspiration", "NaiveTitForTat", "Boulware", "Conceder", "Linear", "MiCRO")),
    "Bambon",
]


def negotiator_named(driver: str) -> PartnerSpec:
    return PartnerSpec(name=driver, strategy=driver.removesuffix(TALKS), talks=driver.endswith(TALKS))


def installed_drivers() -> list[str]:
    strategies = {strategy.name for strategy in all_strategies() if not strategy.uses_model}
    return [SUPPORT_AGENT_DRIVER, *(n for n in AUTOPILOT_NEGOTIATORS if n.removesuffix(TALKS) in strategies)]


def offered_drivers(assistant: Assistant) -> list[str]:
    """The drivers that the admin allows this seat, and that can play its scenario."""
    spec, session = assistant.setup.autopilot, assistant.seat.session
    if spec is None or not spec.allowed:
        return []
    able = {s.name for s in all_strategies() if s.can_play(session.setup.scenario, session.domain.features)}
    if assistant.setup.assistant:
        able.add(SUPPORT_AGENT_DRIVER)
    allowed = (spec.allowed_drivers or installed_drivers()) if spec.may_choose_driver else [spec.driver]
    return [name for name in installed_drivers() if name in allowed and name.removesuffix(TALKS) in able]


def gate_is_open(assistant: Assistant, *, agent_is_on: bool) -> bool:
    resolves = assistant.driver in offered_drivers(assistant)
    return resolves and (agent_is_on or assistant.driver != SUPPORT_AGENT_DRIVER)
