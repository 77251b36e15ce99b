"""Each of these can safely run twice, and so takes no claim."""

from contextlib import suppress
from datetime import datetime

from mediation.rooms import api as rooms
from parley.jobs.work import Periodic, Work
from studies.lobby.actions.departures import advance
from studies.lobby.actions.matching import check_lobby
from studies.lobby.actions.meetings import check_meeting
from studies.lobby.models import Lobby, Meeting
from studies.models import Participant


class CheckLobby(Periodic):
    def tick(self) -> datetime | None:
        with suppress(Lobby.DoesNotExist):
            return check_lobby(self.arguments["lobby"])
        return None


class CheckMeeting(Work):
    max_attempts = None

    def run(self) -> None:
        if meeting := Meeting.objects.filter(pk=self.arguments["meeting"]).first():
            check_meeting(meeting)


class CloseRoom(Work):
    """For such jobs as a database of version 1 may still hold."""

    def run(self) -> None:
        with suppress(rooms.Room.DoesNotExist):
            rooms.close_room(self.arguments["room"])


class Advance(Work):
    max_attempts = 20

    def run(self) -> None:
        if participant := Participant.objects.filter(pk=self.arguments["participant"]).first():
            advance(participant)
