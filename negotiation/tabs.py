"""What an analysis tool is, and finding those that PARLEY_DESK_TOOLS lists."""

from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from negotiation.domains.base import Feature
from negotiation.knowledge import EVERYTHING, Fact
from negotiation.specs import SeatSetup
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused

PANES = ("upper", "lower", "side")


class Tool:
    """A tab on the desk. It is rendered when it is opened, and after each move if it `follows_moves`."""

    name: str
    title: StrOrPromise
    pane = "side"
    needs: frozenset[Feature] = frozenset()
    # It is not offered where one of these is hidden from the person.
    reveals: frozenset[Fact] = EVERYTHING
    in_simple_view = False
    follows_moves = True
    template = ""

    def __init__(self, viewpoint: Viewpoint) -> None:
        self.viewpoint = viewpoint

    @classmethod
    def suits(cls, setup: SeatSetup) -> bool:
        return True

    @property
    def data(self) -> dict[str, Any]:
        """What `store_tool_data` last kept for this seat."""
        return self.viewpoint.seat.tool_data.get(self.name, {})

    def context(self) -> dict[str, Any]:
        return {}

    def render(self) -> str:
        """HTML for the tab. An override must escape what it includes."""
        return render_to_string(self.template, {"viewpoint": self.viewpoint, **self.context()})

    def act(self, values: dict[str, str]) -> None:
        """Take the fields of a form in the tab. `Refused` shows its text to the person."""
        raise Refused("invalid", _("This tool takes no input."))


def tools_by_name() -> dict[str, type[Tool]]:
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
        if (setup.tools is None or name in setup.tools)
        and tool.needs <= features
        and tool.reveals <= setup.shown
        and tool.suits(setup)
    ]
