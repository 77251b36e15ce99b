from typing import Any

from negotiation.models import Seat
from negotiation.pairs.actions.absence import other_state, start_roll_calls
from negotiation.pairs.models import Attendance
from negotiation.pairs.rules import rule_of
from negotiation.panels import Panel


class PairPanel(Panel):
    """Watches a person's seat, and tells them about the other one. Its settings are an `AbsenceRule`."""

    template = "negotiation/pairs/panel.html"
    module = "pairs/panel.js"

    def attach(self, seat: Seat, settings: dict[str, Any]) -> None:
        session = seat.session
        Attendance.objects.create(
            session=session, role=seat.role, guest=seat.guest, seen_at=session.started_at
        )
        if rule_of(seat).grace_seconds:
            start_roll_calls(session)

    def state(self, seat: Seat) -> dict[str, Any]:
        return {"other": other_state(seat)}
