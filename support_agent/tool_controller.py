"""An agent's hold on the analysis tools. The person's own buttons call the same actions."""

from typing import Any

from django.utils.translation import gettext as _

from negotiation.actions.layout import move_tool, switch_tool
from negotiation.state import layout_state
from parley.commands import Refused
from support_agent.actions.mandate import Mandate
from support_agent.actions.refusals import refusable
from support_agent.capabilities import TOOL_CONTROL, Capability
from support_agent.permissions import capability_state


class ToolController:
    def __init__(self, mandate: Mandate) -> None:
        self.mandate = mandate

    @refusable
    def list_tools(self) -> dict[str, Any]:
        assistant = self.mandate.read()
        if not any(map(capability_state(assistant).has, TOOL_CONTROL)):
            raise Refused("forbidden", "You are not permitted to control the tools.")
        tabs = layout_state(assistant.seat)["tools"]
        return {"tools": [{key: tab[key] for key in ("name", "pane", "visible", "enabled")} for tab in tabs]}

    @refusable
    def set_enabled(self, name: str, enabled: bool) -> dict[str, Any]:
        with self.mandate.acting(Capability.TOOL_ENABLE) as assistant:
            title = switch_tool(assistant.seat, self.mandate.actor, name, enabled=enabled)
            summary = _("Enabled the tool “%s”.") if enabled else _("Disabled the tool “%s”.")
            self.mandate.log(assistant, "set_tool_enabled", summary % title)
            return {}

    @refusable
    def set_visible(self, name: str, visible: bool) -> dict[str, Any]:
        with self.mandate.acting(Capability.TOOL_VISIBILITY) as assistant:
            title = switch_tool(assistant.seat, self.mandate.actor, name, visible=visible)
            summary = _("Showed the tool “%s”.") if visible else _("Hid the tool “%s”.")
            self.mandate.log(assistant, "set_tool_visible", summary % title)
            return {}

    @refusable
    def move(self, name: str, position: int | None = None, pane: str | None = None) -> dict[str, Any]:
        with self.mandate.acting(Capability.TOOL_ORDER) as assistant:
            title = move_tool(assistant.seat, self.mandate.actor, name, pane, position)
            self.mandate.log(assistant, "move_tool", _("Moved the tool “%s”.") % title)
            return {}
