"""What an analysis tool is."""

from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from negotiation.domains.base import Feature
from negotiation.specs import SeatSetup
from negotiation.viewpoint import Viewpoint
from parley.commands import Refused


class Tool:
    """A tab on the desk. It is rendered when it is opened, and after each move if it `follows_moves`."""

    name: str
    title: StrOrPromise
    pane = "side"
    needs: frozenset[Feature] = frozenset()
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
