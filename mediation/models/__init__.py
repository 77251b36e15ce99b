"""Documents are stored as text: PostgreSQL's JSON type sorts keys, and the order of options has meaning."""

from mediation.models.experiments import Experiment, SavedReply, Trial
from mediation.models.rooms import Room, RoomDesign, RoomMessage, RoomSeat
from mediation.models.runs import StoredRun
from mediation.models.scenarios import StoredScenario

__all__ = [
    "Experiment",
    "Room",
    "RoomDesign",
    "RoomMessage",
    "RoomSeat",
    "SavedReply",
    "StoredRun",
    "StoredScenario",
    "Trial",
]
