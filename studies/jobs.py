from datetime import timedelta
from io import BytesIO

from parley.jobs.models import Queue
from parley.jobs.work import Superseded, Work
from studies.actions.erasure import erase
from studies.actions.exporting import update_export
from studies.actions.pilots import give_up_bot, played_with, run_bot
from studies.actions.timeouts import time_out_if_idle
from studies.design.simulation import Simulation
from studies.exports.selection import Selection
from studies.exports.writing import write_zip
from studies.feedback.actions import ask_model
from studies.models import Export, Feedback, Participant
from studies.simulating.person import SimulatedPerson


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
        bot = self.load_participant()
        simulation = Simulation(**bot.pilot.simulation) if bot.pilot else Simulation()
        if (model := simulation.model) is None:
            return run_bot(bot)
        personas = simulation.personas
        run_bot(
            bot, lambda each: SimulatedPerson(model, personas[(each.number - 1) % len(personas)], self.claim)
        )

    def give_up(self, error: str) -> None:
        for bot in played_with(self.load_participant()):
            if not bot.exit_status:
                give_up_bot(bot, error)


class GiveFeedback(Work):
    """It writes under the participant's lock and not its claim, since erasure takes them in that order."""

    queue = Queue.LLM
    time_limit = timedelta(minutes=10)

    def run(self) -> None:
        if feedback := Feedback.objects.filter(pk=self.arguments["feedback"], written_at=None).first():
            ask_model(feedback, self.claim)


class WriteExport(Work):
    queue = Queue.BULK
    time_limit = timedelta(hours=1)

    def run(self) -> None:
        export, archive = self.load_export(), BytesIO()

        def report(percent: int) -> None:
            with self.claim.writing():
                update_export(export, percent=percent)

        write_zip(Selection(export.study, export.include_test, export.include_ids), archive, report)
        with self.claim.finishing():
            update_export(export, status="finished", archive=archive.getvalue())

    def give_up(self, error: str) -> None:
        update_export(self.load_export(), status="failed")

    def load_export(self) -> Export:
        if export := Export.objects.filter(study=self.arguments["study"]).first():
            return export
        raise Superseded
