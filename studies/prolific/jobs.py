"""These can safely run twice, and so take no claim."""

from datetime import timedelta

from parley.jobs.models import Queue
from parley.jobs.work import Work
from studies.prolific.actions.following import poll, read_entry
from studies.prolific.actions.paying import interrupt, send
from studies.prolific.actions.scheduling import WHILE_BUSY, WHILE_QUIET, queue_poll
from studies.prolific.client import ProlificError
from studies.prolific.models import Batch, Entry, Recruitment


class ProlificWork(Work):
    # Like a model's call it waits on the network, and it must not queue behind hours of bulk work.
    queue = Queue.LLM
    time_limit = timedelta(minutes=15)


class Poll(ProlificWork):
    def run(self) -> None:
        if recruitment := self.recruitment():
            poll(recruitment)

    def give_up(self, error: str) -> None:
        if recruitment := self.recruitment():
            queue_poll(recruitment, WHILE_QUIET)

    def recruitment(self) -> Recruitment | None:
        return Recruitment.objects.filter(pk=self.arguments["recruitment"], account__isnull=False).first()


class ReadEntry(ProlificWork):
    def run(self) -> None:
        if entry := Entry.objects.filter(pk=self.arguments["entry"]).first():
            try:
                read_entry(entry)
            except ProlificError:
                queue_poll(entry.recruitment, WHILE_BUSY)


class Pay(ProlificWork):
    def run(self) -> None:
        if batch := Batch.objects.filter(pk=self.arguments["batch"]).first():
            send(batch, self.arguments["confirmation"])

    def give_up(self, error: str) -> None:
        if batch := Batch.objects.filter(pk=self.arguments["batch"]).first():
            interrupt(batch, self.arguments["confirmation"], "The worker failed at each attempt.")
