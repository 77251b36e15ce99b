"""Fill the load benchmark's database: play one negotiation, then copy its rows. Takes the number wanted."""

import sys
import uuid
from typing import Any

import django

EXCHANGES = 10


def play() -> Any:
    from negotiation.actions.drafts import save_own_draft
    from negotiation.actions.moves import make_move
    from negotiation.actions.sessions import start_session
    from negotiation.decisions import Actor, Decision, MoveKind
    from negotiation.models import Partner, Scenario
    from negotiation.specs import SeatSetup, SessionSetup
    from negotiation.views.playground import playground_seat
    from parley.jobs.running import run_due_jobs
    from parley.people.models import Guest, Ownership

    partner = SeatSetup(partner=Partner.objects.get(bundled_as="boulware").freeze())
    setup = SessionSetup(
        scenario=Scenario.objects.get(slug="job-offer").freeze(),
        seats=(playground_seat("simple", is_staff=False), partner),
        n_steps=2 * EXCHANGES,
        time_limit=None,
        seed=0,
    )
    session = start_session(setup, {0: Guest.objects.create()}, Ownership(None, "history"))
    seat = session.seats.get(role=0)
    for seen in range(0, 2 * EXCHANGES, 2):
        save_own_draft(seat, seen, {}, "Would this do?")
        make_move(session.pk, 0, Actor.PERSON, seen, Decision(MoveKind.OFFER, seat.draft_offer))
        run_due_jobs(session.scope)
    make_move(session.pk, 0, Actor.PERSON, 2 * EXCHANGES, Decision(MoveKind.END))
    session.refresh_from_db()
    return session


def copy(rows: list[Any], **changes: Any) -> list[Any]:
    model = type(rows[0])
    columns = [field.attname for field in model._meta.concrete_fields if field.attname != "id"]
    return model.objects.bulk_create(
        model(**{column: getattr(row, column) for column in columns} | changes) for row in rows
    )


def fill(count: int) -> None:
    from django.db import connection, transaction

    from parley.jobs.models import Job
    from parley.people.models import Guest

    session = play()
    person, partner = session.seats.all()
    moves, activities = list(session.moves.all()), list(session.activities.all())
    events, listeners = list(session.stream.events.all()), list(session.stream.listeners.all())
    jobs = list(Job.objects.filter(scope=session.scope))
    with transaction.atomic():
        for _ in range(count - 1):
            session_id, stream_id, guest_id = uuid.uuid4(), uuid.uuid4(), Guest.objects.create().pk
            scope = f"history/session:{session_id}"
            copy([session.stream], id=stream_id, scope=scope)
            copy([session], id=session_id, stream_id=stream_id, scope=scope)
            [seat] = copy([person], session_id=session_id, guest_id=guest_id)
            copy([person.assistant], seat_id=seat.pk)
            for rows in ([partner], moves, activities):
                copy(rows, session_id=session_id)
            copy(events, stream_id=stream_id)
            copy(listeners, stream_id=stream_id, guest_id=guest_id)
            for number, job in enumerate(jobs):
                job.key = f"partner:{session_id}:{number}"
            copy(jobs, scope=scope)
    if connection.vendor == "postgresql":
        # Autovacuum would have done this while the rows arrived.
        connection.cursor().execute("ANALYZE")


if __name__ == "__main__":
    django.setup()
    fill(int(sys.argv[1]))
