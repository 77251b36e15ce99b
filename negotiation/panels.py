"""How a higher app adds to the desk."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from negotiation.decisions import Decision
from negotiation.models import Seat

__all__ = ["Panel"]


class Panel:
    """Named in PARLEY_DESK_PANELS. A seat has it if its setup has settings under the same key."""

    # Included at the end of the desk and in its top bar, and a static ES module whose default export
    # is called with the desk.
    template: str
    top_bar_template = ""
    module: str
    stylesheet = ""

    def playground_settings(self, is_staff: bool) -> dict[str, Any] | None:
        """The settings to freeze for a playground seat, or None to leave the panel out."""
        return None

    def attach(self, seat: Seat, settings: dict[str, Any]) -> None:
        """Called in the transaction that starts the session."""

    def state(self, seat: Seat) -> dict[str, Any]:
        """Entries for the page's state. Events must keep them equal to a fresh call."""
        return {}

    def plays_for(self, seat: Seat) -> bool:
        """Whether it makes the seat's moves now, so that the person need not be there."""
        return False

    def drive(self, seat: Seat, seen: int, decision: Decision) -> None:
        """Take an outside agent's move or failure, while it `plays_for` the seat. Needs the lock."""

    def transcript(self, seat: Seat) -> list[tuple[datetime, str, str, str]]:
        """When, who, what and the words, for the researcher's timeline of the session."""
        return []


def all_panels() -> dict[str, Panel]:
    return {key: import_string(path)() for key, path in settings.PARLEY_DESK_PANELS.items()}


def panels_of(seat: Seat) -> dict[str, Panel]:
    return {key: panel for key, panel in all_panels().items() if key in seat.setup.panels}
