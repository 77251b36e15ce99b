"""What the lobby asks of a kind of step that a group plays. `studies.steps.group.GroupStep` is its base."""

from typing import Any

from studies.design.kinds import installed_kinds
from studies.lobby.models import Meeting, Seating


class Activity:
    def begin(self, meeting: Meeting, seatings: list[Seating]) -> None:
        """Open it in the group's scope, under the group's lock. Agents take the other seats."""
        raise NotImplementedError

    def venue_of(self, meeting: Meeting) -> Any:
        """The row that `begin` made, with a `get_absolute_url`, or None."""
        raise NotImplementedError

    def give_up_seat(self, seating: Seating, cause: str) -> None:
        """The member has left the study. It may have ended already."""
        raise NotImplementedError

    def erase_seat(self, seating: Seating) -> None:
        """Erase one member's words, and keep what the others did."""
        raise NotImplementedError

    def is_called_off(self, meeting: Meeting) -> bool:
        return meeting.begun_at is not None and self.venue_of(meeting) is None


def activity_of(meeting: Meeting) -> Activity:
    return installed_kinds()[meeting.step.kind]
