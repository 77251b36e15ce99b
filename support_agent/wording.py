"""What Parley itself tells a person about their assistant."""

from django.utils.translation import gettext as _

from negotiation.models import Seat
from negotiation.points import points
from parley.llm.core import Failure


def below_reserved_warning(seat: Seat) -> str:
    warning = _("Your draft is worth less to you than no deal, which gives you %s points.")
    return warning % points(seat.reserved_value)


def explain_failure(failure: Failure | None) -> str:
    """A provider's own words may name keys and hosts, so they stay in the call log."""
    causes: dict[Failure | None, str] = {
        Failure.TIMEOUT: _("The assistant took too long to answer. You can ask again."),
        Failure.RATE_LIMIT: _("The assistant is overloaded. You can ask again in a moment."),
        Failure.UNAVAILABLE: _("The assistant's service cannot be reached. You can ask again in a moment."),
        Failure.REFUSED: _("The assistant's service refused the request."),
        Failure.KEY: _("The assistant is not set up correctly: its key is missing or wrong."),
        Failure.BUDGET: _("The assistant has used up its allowance."),
        None: _("The assistant ran into a fault."),
    }
    return causes[failure] + " " + _("You can go on negotiating without it.")
