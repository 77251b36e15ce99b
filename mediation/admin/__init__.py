from mediation.admin import experiments, rooms, runs, scenarios

__all__ = ["experiments", "rooms", "runs", "scenarios"]
