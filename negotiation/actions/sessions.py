"""Starting a session, and seating people in it."""

import uuid
from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from negotiation.actions.timers import queue_deadline, queue_partner_turn
from negotiation.drawing import drawn
from negotiation.models import Seat, Session
from negotiation.panels import panels_of
from negotiation.setups import desk_problems, partner_problems
from negotiation.specs import SessionSetup
from negotiation.tabs import first_layout
from parley.commands import Refused
from parley.events.models import Listener, Stream
from parley.people.models import Guest, Ownership


def check_setup(setup: SessionSetup) -> None:
    """Refuse a partner or a desk that does not fit the scenario."""
    for seat in setup.seats:
        scenario = setup.scenario
        problems = partner_problems(scenario, seat.partner) if seat.partner else desk_problems(scenario, seat)
        if problem := next(problems, None):
            raise Refused("invalid", problem)


@transaction.atomic
def start_session(setup: SessionSetup, guests: Mapping[int, Guest], ownership: Ownership) -> Session:
    """Start the clock. `guests` has a person for each role without a partner.

    The session's scope is "session:<id>", below the one given.
    """
    setup = setup.model_copy(update={"scenario": drawn(setup.scenario, str(setup.seed))})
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
    if session.setup.seats[1 - role].partner is None:
        # Staff's tools show both sides' points, and the other side's are a person's secret.
        setup = setup.model_copy(update={"is_staff": False})
    seat = Seat.objects.create(
        session=session,
        role=role,
        guest=guest,
        draft_offer=session.domain.best_outcome(role) if setup.starting_draft == "best" else {},
        view=setup.view,
        layout=first_layout(setup, session.domain.features),
    )
    Listener.objects.create(stream_id=session.stream_id, guest=guest, audience=seat.audience)
    for key, panel in panels_of(seat).items():
        panel.attach(seat, setup.panels[key])


def hand_seat_to(session: Session, role: int, guest: Guest) -> None:
    """Gives a person's seat to another browser. Needs the session's lock."""
    seat = session.seats.get(role=role)
    Listener.objects.filter(stream_id=session.stream_id, guest=seat.guest_id).update(guest=guest)
    seat.guest = guest
    seat.save(update_fields=["guest"])
