"""The rule-based coach. It stands where a model would, and works from the snapshot alone."""

from support_agent.coach.replies import coach_reply

__all__ = ["coach_reply"]
