"""What a study owes for waiting."""

from studies.lobby.models import Ticket
from studies.models import Participant

__all__ = ["pay_for_waiting"]


def pay_for_waiting(participant: Participant) -> int:
    """In cents. Only somebody whose way out is `ExitStatus.UNMATCHED` is owed any."""
    return sum(Ticket.objects.filter(participant=participant).values_list("pay_cents", flat=True))


def currency_of_waiting(participant: Participant) -> str:
    ticket = participant.tickets.filter(pay_cents__gt=0).last()
    return ticket.lobby.step.options.get("currency", "") if ticket else ""
