"""The offer and message that a seat has not sent yet."""

from django.db import transaction
from django.utils.translation import gettext as _

from negotiation.actions.locks import lock_seat, require_running
from negotiation.actions.moves import checked_message, checked_offer
from negotiation.actions.record import log_activity
from negotiation.decisions import Actor
from negotiation.domains.base import Feature, Outcome
from negotiation.models import Seat
from negotiation.signals import draft_changed
from negotiation.state import draft_state
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.statements import save


@transaction.atomic
def save_own_draft(seat: Seat, seen: int, values: Outcome, message: str | None) -> Seat:
    """A person's edit, in or out of their turn. Takes the session's lock."""
    seat = lock_seat(seat)
    # A save that its own move overtook would put the sent message back in the editor.
    if seen < seat.last_move_number and not seat.session.setup.is_free_talk:
        raise Refused("stale", _("That draft has already been sent."))
    change_draft(seat, Actor.PERSON, values, message)
    return seat


def change_draft(seat: Seat, actor: Actor, values: Outcome, message: str | None) -> None:
    """Change some issues, the message (unless it is None), or both. Needs the session's lock.

    A value of None leaves an issue open, unless the domain has an editor of its own.
    """
    require_running(seat.session)
    before = seat.draft_offer
    if Feature.TABLE in seat.session.domain.features:
        chosen = {issue: value for issue, value in (before | values).items() if value is not None}
        offer = checked_offer(seat.session, chosen, may_be_part=True)
    else:
        offer = checked_offer(seat.session, before | values)
    changed = {issue: offer.get(issue) for issue in before | offer if offer.get(issue) != before.get(issue)}
    text = seat.draft_message if message is None else checked_message(message)
    is_retyped = text != seat.draft_message
    if not (changed or is_retyped):
        return
    seat.draft_offer, seat.draft_message = offer, text
    seat.draft_version += 1
    if actor == Actor.PERSON and changed:
        seat.offer_edited_version = seat.draft_version
    if actor == Actor.PERSON and is_retyped:
        seat.message_edited_version = seat.draft_version
    save(
        seat,
        "draft_offer",
        "draft_message",
        "draft_version",
        "offer_edited_version",
        "message_edited_version",
    )
    draft, domain = draft_state(seat), seat.session.domain
    log_activity(
        seat,
        actor,
        "Editor",
        "draft_edited",
        changed=changed,
        utility=domain.utility(seat.role, offer) if domain.is_whole(offer) else None,
        message_length=len(text),
    )
    emit(
        seat.session.stream_id,
        [NewEvent(seat.audience, "draft", {"set": {"draft": draft}, "by": str(actor)})],
    )
    draft_changed.send(Seat, seat=seat, actor=actor, offer_changed=bool(changed))
