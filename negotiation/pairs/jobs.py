from contextlib import suppress
from datetime import datetime

from negotiation.pairs.actions.absence import check_attendance
from parley.commands import Refused
from parley.jobs.work import Periodic


class RollCall(Periodic):
    def tick(self) -> datetime | None:
        with suppress(Refused):
            return check_attendance(self.arguments["session"], self.claim.job.run_after)
        return None
