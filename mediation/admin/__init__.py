from mediation.admin import experiments, runs, scenarios

__all__ = ["experiments", "runs", "scenarios"]
