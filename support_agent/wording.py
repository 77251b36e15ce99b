"""What Parley itself tells a person about their assistant."""

from django.utils.translation import gettext as _

from negotiation.knowledge import COMPARISON
from negotiation.models import Seat
from parley.llm.core import Failure


def is_draft_too_low(seat: Seat) -> bool:
    """Where the desk hides the comparison with no deal, a warning would give it away."""
    return seat.setup.shown >= COMPARISON and seat.is_below_reserved(seat.draft_offer)


def below_reserved_warning(seat: Seat) -> str:
    warning = _("Your draft is worth less to you than no deal, which gives you %s.")
    return warning % seat.session.domain.scale.words(seat.reserved_value)


def explain_failure(failure: Failure | None) -> str:
    """A provider's own words may name keys and hosts, so they stay in the call log."""
    causes: dict[Failure | None, str] = {
        Failure.TIMEOUT: _("The assistant took too long to answer. You can ask again."),
        Failure.RATE_LIMIT: _("The assistant is overloaded. You can ask again in a moment."),
        Failure.UNAVAILABLE: _("The assistant's service cannot be reached. You can ask again in a moment."),
        Failure.REFUSED: _("The assistant's service refused the request."),
        Failure.KEY: _("The assistant is not set up correctly: its key is missing, wrong or out of credit."),
        Failure.BUDGET: _("The assistant has used up its allowance."),
        Failure.CUT_OFF: _("The assistant thought for too long, and gave no answer. You can ask again."),
        Failure.TOO_LONG: _("This negotiation is too long for the assistant to read."),
        Failure.NO_TOOLS: _("The assistant is not set up correctly: its model cannot use tools."),
        None: _("The assistant ran into a fault."),
    }
    return causes[failure] + " " + _("You can go on negotiating without it.")
