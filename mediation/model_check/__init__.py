"""The checks of a model as a party, a mediator and a judge."""

from mediation.model_check.judge import JudgeCheck
from mediation.model_check.speakers import MediatorCheck, PartyCheck

__all__ = ["JudgeCheck", "MediatorCheck", "PartyCheck"]
