"""How a session ended, in words for one seat."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from negotiation.decisions import Actor, MoveKind
from negotiation.models import Move, Seat, Session


def ending(seat: Seat, moves: Sequence[Move]) -> str:
    """Who moved for the other seat stays unsaid: it may be the very thing that a study varies."""
    last = moves[-1]
    if seat.session.status == Session.Status.OUT_OF_STEPS:
        return _("The steps ran out, and the final offer was not accepted.")
    if seat.session.status == Session.Status.MISMATCHED:
        return _("You and the other side entered different deals.")
    match last.kind, last.role == seat.role:
        case MoveKind.ENTER, True | False:
            return _("You and the other side entered the same deal.")
        case MoveKind.ACCEPT, True:
            return _by(
                last,
                person=_("You accepted their offer."),
                assistant=_("Your assistant accepted their offer."),
                autopilot=_("Autopilot accepted their offer."),
            )
        case MoveKind.ACCEPT, False:
            return _by(
                moves[seat.session.floor.table_changed_at - 1],
                person=_("The other side accepted your offer."),
                assistant=_("The other side accepted the offer that your assistant sent."),
                autopilot=_("The other side accepted the offer that Autopilot made for you."),
            )
        case MoveKind.END, True:
            return _by(
                last,
                person=_("You ended the negotiation."),
                assistant=_("Your assistant ended the negotiation."),
                autopilot=_("Autopilot ended the negotiation."),
            )
        case MoveKind.END, False:
            return _("The other side ended the negotiation.")
        case MoveKind.TIMEOUT, False:
            return _("Time ran out.")
        case MoveKind.FAILURE, False:
            return _(
                "The other side could not go on. It was nothing that you did, and it is not held against you."
            )
    return _("The round was stopped early. It is not held against you.")


def _by(move: Move, *, person: str, assistant: str, autopilot: str) -> str:
    if move.actor in (Actor.AUTOPILOT, Actor.STALL_NET):
        return autopilot
    return assistant if move.actor == Actor.AGENT else person
