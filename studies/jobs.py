from datetime import timedelta

from parley.jobs.models import Queue
from parley.jobs.work import Superseded, Work
from studies.actions.erasure import erase
from studies.actions.pilots import give_up_bot, played_with, run_bot
from studies.actions.timeouts import time_out_if_idle
from studies.models import Participant


class ParticipantWork(Work):
    """These can safely run twice, and so take no claim: erasure locks the participant before the jobs."""

    max_attempts = 20

    def load_participant(self) -> Participant:
        try:
            return Participant.objects.get(pk=self.arguments["participant"])
        except Participant.DoesNotExist:
            raise Superseded from None


class IdleCheck(ParticipantWork):
    def run(self) -> None:
        time_out_if_idle(self.load_participant())


class Erase(ParticipantWork):
    def run(self) -> None:
        erase(self.load_participant())


class PilotBot(ParticipantWork):
    queue = Queue.BULK
    max_attempts = 2
    time_limit = timedelta(hours=6)

    def run(self) -> None:
        run_bot(self.load_participant())

    def give_up(self, error: str) -> None:
        for bot in played_with(self.load_participant()):
            if not bot.way_out:
                give_up_bot(bot, error)
