from negotiation.tabs import Tool

__all__ = ["Tool"]
