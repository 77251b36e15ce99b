"""What a pair's session does about somebody who is away."""

from pydantic import Field

from negotiation.models import Seat
from negotiation.specs import PartnerSpec, SeatSetup, Spec

PANEL_KEY = "pair"


class AbsenceRule(Spec):
    # None waits for as long as the session lasts.
    grace_seconds: float | None = Field(default=90, gt=0)
    # The agent that takes their seat. With none, the session is stopped.
    stand_in: PartnerSpec | None = None
    discloses_agent: bool = True


def paired(seat: SeatSetup, rule: AbsenceRule) -> SeatSetup:
    return seat.model_copy(update={"panels": seat.panels | {PANEL_KEY: rule.model_dump(mode="json")}})


def rule_of(seat: Seat) -> AbsenceRule:
    return AbsenceRule.model_validate(seat.setup.panels[PANEL_KEY])
