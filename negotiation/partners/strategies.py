from negotiation.decisions import Decision
from negotiation.strategies import Strategy, Turn

__all__ = ["Decision", "Strategy", "Turn"]
