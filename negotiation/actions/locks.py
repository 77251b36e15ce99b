"""Every write to a session, its seats or their panels happens under the session's row lock."""

from uuid import UUID

from django.utils.translation import gettext as _

from negotiation.models import Seat, Session
from parley.commands import Refused
from parley.statements import first


def lock_session(session_id: UUID | str) -> Session:
    """Call it in a transaction, and read the session's other rows after it."""
    if (session := first(Session, pk=session_id, for_update=True)) is None:
        raise Refused("over", _("This negotiation no longer exists."))
    return session


def lock_seat(seat: Seat) -> Seat:
    """A fresh copy of the seat, whose session is locked."""
    return lock_session(seat.session_id).read_seats()[seat.role]


def require_running(session: Session) -> None:
    if not session.is_running:
        raise Refused("over", _("This negotiation is over."))
