"""Each of these can safely run twice, and so takes no claim."""

from contextlib import suppress

from mediation.rooms import api as rooms
from parley.jobs.work import Work
from studies.actions.exits import leave
from studies.actions.progress import current_place
from studies.lobby.matching import check_lobby
from studies.lobby.meetings import check_meeting
from studies.lobby.models import Lobby, Meeting, Ticket
from studies.lobby.step import GroupStep
from studies.models import Participant
from studies.steps import kind_of
from studies.ways_out import WayOut


class PatientWork(Work):
    # People are waiting on these, and nothing else would end their wait.
    max_attempts = 10_000


class CheckLobby(PatientWork):
    def run(self) -> None:
        with suppress(Lobby.DoesNotExist):
            check_lobby(self.arguments["lobby"])


class CheckMeeting(PatientWork):
    def run(self) -> None:
        if meeting := Meeting.objects.filter(pk=self.arguments["meeting"]).first():
            kind = kind_of(meeting.step)
            assert isinstance(kind, GroupStep)
            check_meeting(meeting, kind.begin)


class CloseRoom(PatientWork):
    def run(self) -> None:
        with suppress(rooms.Room.DoesNotExist):
            rooms.close_room(self.arguments["room"])


class Advance(Work):
    max_attempts = 20

    def run(self) -> None:
        participant = Participant.objects.filter(pk=self.arguments["participant"]).first()
        # Their group may have gone on without them while they were at an earlier page.
        if (
            participant
            and current_place(participant)
            and Ticket.objects.filter(participant=participant, dropped_at__isnull=False).exists()
        ):
            leave(participant, WayOut.TIMED_OUT)
