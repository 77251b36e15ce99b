"""What a study owes for waiting."""

from studies.lobby.models import Ticket
from studies.models import Participant


def pay_for_waiting(participant: Participant) -> int:
    """In cents. Only somebody whose way out is `WayOut.UNMATCHED` is owed any."""
    return sum(Ticket.objects.filter(participant=participant).values_list("pay_cents", flat=True))
