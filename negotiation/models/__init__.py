from negotiation.models.design import OfferGenerator, Partner, Scenario
from negotiation.models.outside import Agent, AgentSeat
from negotiation.models.record import Activity, Move, Seat, Session

__all__ = [
    "Activity",
    "Agent",
    "AgentSeat",
    "Move",
    "OfferGenerator",
    "Partner",
    "Scenario",
    "Seat",
    "Session",
]
