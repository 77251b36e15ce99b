"""Inviting a second person to a playground session."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from negotiation.actions.sessions import start_session
from negotiation.models import Session
from negotiation.pairs.models import Invitation
from negotiation.specs import SessionSetup
from parley.commands import Refused
from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE, Listener, Stream
from parley.people.models import Guest, Ownership

LIFETIME = timedelta(hours=1)


@transaction.atomic
def invite(setup: SessionSetup, host: Guest, host_role: int, ownership: Ownership) -> Invitation:
    now = timezone.now()
    Stream.objects.filter(
        pk__in=Invitation.objects.filter(expires_at__lt=now - LIFETIME).values("stream")
    ).delete()
    stream = Stream.objects.create(**vars(ownership))
    Listener.objects.create(stream=stream, guest=host, audience="host")
    return Invitation.objects.create(
        **vars(ownership),
        host=host,
        host_role=host_role,
        frozen_setup=setup.model_dump(mode="json"),
        stream=stream,
        expires_at=now + LIFETIME,
    )


def why_closed(invitation: Invitation) -> str:
    if invitation.session_id:
        return _("Somebody has already accepted this invitation.")
    return _("This invitation has expired.") if invitation.expires_at <= timezone.now() else ""


@transaction.atomic
def accept(invitation: Invitation, guest: Guest) -> Session:
    """Start the session. Takes the invitation's lock, so only the first person gets the seat."""
    invitation = Invitation.objects.select_for_update().get(pk=invitation.pk)
    if invitation.session and invitation.session.seats.filter(guest=guest).exists():
        return invitation.session
    if reason := why_closed(invitation):
        raise Refused("over", reason)
    guests = {invitation.host_role: invitation.host, 1 - invitation.host_role: guest}
    session = start_session(
        SessionSetup.model_validate(invitation.frozen_setup), guests, invitation.ownership
    )
    invitation.session = session
    invitation.save(update_fields=["session"])
    emit(invitation.stream_id, [NewEvent(EVERYONE, "accepted", {"set": {"go": session.get_absolute_url()}})])
    return session
