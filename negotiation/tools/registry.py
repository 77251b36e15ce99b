"""Finding the tools that PARLEY_DESK_TOOLS lists."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.module_loading import import_string

from negotiation.domains.base import Feature
from negotiation.specs import SeatSetup

if TYPE_CHECKING:
    from negotiation.tools.base import Tool

PANES = ("upper", "lower", "side")


def tools_by_name() -> dict[str, type["Tool"]]:
    return {tool.name: tool for tool in map(import_string, settings.PARLEY_DESK_TOOLS)}


def first_layout(setup: SeatSetup, features: frozenset[Feature]) -> list[dict[str, Any]]:
    """A tab for each tool that the seat may use. Tools that a setup names start visible in either view."""
    return [
        {
            "name": name,
            "pane": tool.pane,
            "visible": setup.view == "full" or tool.in_simple_view or setup.tools is not None,
            "enabled": True,
        }
        for name, tool in tools_by_name().items()
        if (setup.tools is None or name in setup.tools) and tool.needs <= features and tool.suits(setup)
    ]
