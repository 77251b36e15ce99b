from support_agent.models.design import AssistantProfile, AutopilotProfile, SiteMode
from support_agent.models.record import Advice, Assistant, ChatMessage, Turn

__all__ = ["Advice", "Assistant", "AssistantProfile", "AutopilotProfile", "ChatMessage", "SiteMode", "Turn"]
