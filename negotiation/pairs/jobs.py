from contextlib import suppress

from negotiation.pairs.absence import call_the_roll
from parley.commands import Refused
from parley.jobs.work import Work


class RollCall(Work):
    # Each queues the next, so after one that gave up, nobody would be missed.
    max_attempts = 10_000

    def run(self) -> None:
        with self.claim.finishing(), suppress(Refused):
            call_the_roll(self.arguments["session"], self.arguments["number"], self.claim.job.run_after)
