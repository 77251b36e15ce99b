"""Starting a session, and changing its clock."""

import uuid
from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from negotiation.actions.locks import lock_session, require_running
from negotiation.actions.record import flag_session
from negotiation.actions.timers import queue_deadline, queue_partner_turn
from negotiation.domains import domain_for
from negotiation.models import Seat, Session
from negotiation.panels import panels_of
from negotiation.partners.strategies import strategy_named
from negotiation.specs import SessionSetup
from negotiation.state import round_state
from negotiation.tools.registry import first_layout
from parley.commands import Refused
from parley.events.actions import News, emit
from parley.events.models import Listener, Stream
from parley.people.models import Guest, Ownership


def check_setup(setup: SessionSetup) -> None:
    """Refuse a partner that cannot play this scenario."""
    features = domain_for(setup.scenario).features
    for seat in setup.seats:
        if seat.partner and not strategy_named(seat.partner.strategy).can_play(setup.scenario, features):
            message = _("%(partner)s cannot play this scenario. Choose another partner.")
            raise Refused("invalid", message % {"partner": seat.partner.name})


@transaction.atomic
def start_session(setup: SessionSetup, guests: Mapping[int, Guest], ownership: Ownership) -> Session:
    """Start the clock. `guests` has a person for each role without a partner.

    The session's scope is "session:<id>", below the one given.
    """
    check_setup(setup)
    if set(guests) != {role for role, seat in enumerate(setup.seats) if seat.partner is None}:
        raise ValueError("Each seat needs either a partner or a guest.")
    session_id, now = uuid.uuid4(), timezone.now()
    ownership = ownership.below(f"session:{session_id}")
    session = Session.objects.create(
        **vars(ownership),
        id=session_id,
        title=setup.scenario.title,
        frozen_setup=setup.model_dump(mode="json"),
        stream=Stream.objects.create(**vars(ownership)),
        started_at=now,
        turn_started_at=now,
        deadline=now + timedelta(seconds=setup.time_limit) if setup.time_limit else None,
    )
    for role in (0, 1):
        if role in guests:
            _seat_person(session, role, guests[role])
        else:
            Seat.objects.create(session=session, role=role)
    queue_deadline(session)
    queue_partner_turn(session)
    return session


def _seat_person(session: Session, role: int, guest: Guest) -> None:
    setup = session.setup.seats[role]
    seat = Seat.objects.create(
        session=session,
        role=role,
        guest=guest,
        draft_offer=session.domain.best_outcome(role),
        view=setup.view,
        layout=first_layout(setup, session.domain.features),
    )
    Listener.objects.create(stream_id=session.stream_id, guest=guest, audience=seat.audience)
    for key, panel in panels_of(seat).items():
        panel.attach(seat, setup.panels[key])


@transaction.atomic
def extend_deadline(session_id: uuid.UUID, extra: timedelta) -> None:
    """Takes the session's lock. More time changes the treatment, so it is flagged."""
    session = lock_session(session_id)
    require_running(session)
    if session.deadline is None:
        raise Refused("invalid", "This session has no time limit to extend.")
    session.deadline += extra
    session.save(update_fields=["deadline"])
    flag_session(session.pk, "time_extended", f"First by {extra.total_seconds():g} s.")
    queue_deadline(session)
    seats = [seat for seat in session.seats.all() if seat.guest_id]
    emit(session.stream_id, [News(s.audience, "clock", {"set": {"round": round_state(s)}}) for s in seats])
