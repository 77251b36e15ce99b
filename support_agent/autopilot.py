"""Who can drive a seat, and the three-way gate."""

from negotiation.decisions import MoveKind
from negotiation.knowledge import COMPARISON, PAYOFFS
from negotiation.models import Seat
from negotiation.specs import PartnerSpec, SeatSetup
from negotiation.strategies import OUTSIDE, all_strategies
from support_agent.models import Assistant
from support_agent.specs import SUPPORT_AGENT_DRIVER, PanelSetup

__all__ = ["AUTOPILOT_NEGOTIATORS"]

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
    if spec.agent:
        return [OUTSIDE]
    able = {s.name for s in all_strategies() if s.can_play(session.setup.scenario, session.domain.features)}
    able = {
        name
        for name in (*able, SUPPORT_AGENT_DRIVER)
        if knows_enough(name, assistant.seat.setup, assistant.setup)
    }
    allowed = (spec.allowed_drivers or installed_drivers()) if spec.may_choose_driver else [spec.driver]
    drivers = [name for name in installed_drivers() if name in allowed and name.removesuffix(TALKS) in able]
    return [name for name in drivers if can_write(name) or not session.setup.least_messages]


def can_write(driver: str) -> bool:
    """A silent driver would wait for ever where a deal needs messages."""
    return driver == SUPPORT_AGENT_DRIVER or driver.endswith(TALKS)


def knows_enough(driver: str, seat: SeatSetup, panel: PanelSetup) -> bool:
    """A strategy needs the seat's whole utility, and the coach every figure. A model can ask or guess."""
    if driver != SUPPORT_AGENT_DRIVER:
        return driver == OUTSIDE or not seat.assistant_lacks_payoffs
    agent = panel.assistant
    return agent is not None and bool(
        agent.model or agent.agent_class or seat.told_to_assistant >= PAYOFFS | COMPARISON
    )


def has_to_drive(seat: Seat) -> bool:
    """In free talk, Autopilot also opens when nothing is on the table."""
    return seat.has_turn or (seat.session.offer is None and MoveKind.OFFER in seat.possible_moves)


def gate_is_open(assistant: Assistant, *, agent_is_on: bool) -> bool:
    resolves = assistant.driver in offered_drivers(assistant)
    return resolves and (agent_is_on or assistant.driver != SUPPORT_AGENT_DRIVER)
