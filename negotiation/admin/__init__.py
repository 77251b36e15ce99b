from negotiation.admin import partners, scenarios, sessions

__all__ = ["partners", "scenarios", "sessions"]
