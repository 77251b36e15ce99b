from negotiation.models.design import OfferGenerator, Partner, Scenario
from negotiation.models.record import Activity, Move, Seat, Session

__all__ = ["Activity", "Move", "OfferGenerator", "Partner", "Scenario", "Seat", "Session"]
