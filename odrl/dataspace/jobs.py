from odrl.dataspace.actions import beginning, delivery, stewarding
from parley.jobs.models import Queue
from parley.jobs.work import Work


class Deliver(Work):
    # It waits on another host, as a model call does.
    queue = Queue.LLM
    max_attempts = None

    def run(self) -> None:
        names = self.arguments["negotiation"], self.arguments["message"]
        with self.claim.writing():
            begun = delivery.begin_attempt(*names)
        if begun:
            answer = delivery.attempt(*begun)
            with self.claim.finishing():
                delivery.note_answer(*names, answer)


class FallBack(Work):
    def run(self) -> None:
        with self.claim.finishing():
            beginning.fall_back(self.arguments["negotiation"])


class Expire(Work):
    def run(self) -> None:
        with self.claim.finishing():
            stewarding.expire(self.arguments["negotiation"], is_final="is_final" in self.arguments)
