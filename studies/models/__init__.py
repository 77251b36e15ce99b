from studies.models.draft import Factor, Item, Level, Step
from studies.models.record import (
    Act,
    Answer,
    Export,
    Feedback,
    Participant,
    PersonalLink,
    Pilot,
    TurnedAway,
    Visit,
)
from studies.models.round_settings import RoundSettings
from studies.models.study import Study, Version

__all__ = [
    "Act",
    "Answer",
    "Export",
    "Factor",
    "Feedback",
    "Item",
    "Level",
    "Participant",
    "PersonalLink",
    "Pilot",
    "RoundSettings",
    "Step",
    "Study",
    "TurnedAway",
    "Version",
    "Visit",
]
