"""What a seat's browser knows of its assistant. A page load and the events are both built from these."""

from typing import Any

from parley.text import render_markdown
from support_agent.autopilot import gate_is_open, offered_drivers
from support_agent.capabilities import Capability, CapabilityState, lowest
from support_agent.models import Assistant, ChatMessage, Turn
from support_agent.permissions import capability_state, live_grant

SHOWN_IN_CHAT = (ChatMessage.Channel.CHAT, ChatMessage.Channel.ACTION)


def panel_state(assistant: Assistant) -> dict[str, Any]:
    allowed = capability_state(assistant)
    return {
        "assistant": _assistant_state(assistant, allowed),
        "autopilot": _autopilot_state(assistant, allowed),
        **writing_state(assistant),
    }


def writing_state(assistant: Assistant) -> dict[str, str]:
    return {"writing": render_markdown(assistant.writing["text"]) if assistant.writing else ""}


def message_state(message: ChatMessage) -> dict[str, Any]:
    is_markdown = (message.author, message.channel) == (ChatMessage.Author.AGENT, ChatMessage.Channel.CHAT)
    return {
        "id": message.pk,
        "author": str(message.author),
        "channel": str(message.channel),
        "sender": message.sender,
        **({"is_unfinished": True} if message.is_unfinished else {}),
        **({"html": render_markdown(message.text)} if is_markdown else {"text": message.text}),
    }


def _assistant_state(assistant: Assistant, allowed: CapabilityState) -> dict[str, Any] | None:
    if not allowed.granted and live_grant(assistant) is None:
        return None
    waiting = set(assistant.open_turns.values_list("kind", flat=True))
    return {
        "enabled": assistant.enabled,
        "capabilities": {
            str(capability): capability not in allowed.user_disabled
            for capability in Capability
            if capability in allowed.granted
        },
        "autonomy": str(lowest(allowed.admin_autonomy, allowed.user_autonomy)),
        "highest_autonomy": str(allowed.admin_autonomy),
        "outlet": str(assistant.proactive_outlet),
        "thinking": bool(waiting),
        "may_stop": Turn.Kind.CHAT in waiting,
        "may_undo": assistant.undo is not None,
        "board": render_markdown(assistant.board, allow_html=True) if assistant.board else "",
        "highlight": assistant.highlight,
        "confirmation": assistant.confirmation,
    }


def _autopilot_state(assistant: Assistant, allowed: CapabilityState) -> dict[str, Any] | None:
    spec = assistant.setup.autopilot
    if spec is None:
        return None
    return {
        "on": assistant.autopilot_on,
        "notice": assistant.notice,
        "usable": gate_is_open(assistant, agent_is_on=allowed.user_enabled),
        # A driver that the admin fixed may be part of a condition.
        "driver": assistant.driver if spec.may_choose_driver else "",
        "drivers": offered_drivers(assistant) if spec.may_choose_driver else [],
    }
