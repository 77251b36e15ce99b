"""The statements of a move's path read and write what the ORM would."""

import uuid

import pytest
from django.core.exceptions import ObjectDoesNotExist
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from negotiation.models import Move, Seat, Session
from negotiation.views.playground import playground_seat
from parley.events.models import Event, Stream
from parley.jobs.models import Job
from parley.people.models import Guest
from parley.statements import insert, save, select, update
from support_agent.models import Assistant
from tests.desks import sit_down

pytestmark = [pytest.mark.django_db, pytest.mark.services]

AWKWARD = "'); %s %(a)s \"; -- \\ é🙂"


def typed_values(row):
    values = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    return {name: (type(value), value) for name, value in values.items()}


def job(key, **fields):
    return Job(key=key, work="work", queue="moves", run_after=timezone.now(), **fields)


def test_every_row_of_a_round_reads_as_through_the_orm():
    sit_down(seat=playground_seat("simple", is_staff=False)).exchange()
    for model in (Session, Seat, Move, Stream, Event, Job, Assistant):
        assert model.objects.exists(), model
        for row in model.objects.all():
            assert [typed_values(found) for found in select(model, pk=row.pk)] == [typed_values(row)]


def test_text_stays_text_and_an_inserted_row_gets_its_key():
    row = job(AWKWARD, arguments={AWKWARD: [None, 1.5]})
    insert(row)
    assert select(Job, key=AWKWARD) == [row]
    row.error, row.work = AWKWARD, "not saved"
    save(row, "error")
    stored = Job.objects.get(pk=row.pk)
    assert (stored.error, stored.work, stored.arguments) == (AWKWARD, "work", {AWKWARD: [None, 1.5]})
    assert stored.created_at == row.created_at


def test_none_matches_null_and_every_condition_counts():
    insert(job("over"))
    insert(job("due", check_at=timezone.now()))
    assert update(Job, {"check_at": None, "work": "work"}, attempt=2) == 1
    assert update(Job, {"check_at": None, "work": "other"}, attempt=3) == 0
    assert [row.key for row in select(Job, attempt=2, check_at=None)] == ["over"]


def test_a_conflict_fails_unless_it_may_be_ignored():
    insert(job("one"))
    insert(job("one", attempt=5), unless_present=True)
    with pytest.raises(IntegrityError), transaction.atomic():
        insert(job("one"))
    assert Job.objects.get(key="one").attempt == 0


def test_saving_a_row_that_is_gone_fails():
    with pytest.raises(ObjectDoesNotExist):
        save(Stream(pk=uuid.uuid4()), "last_number")


@pytest.mark.parametrize(("name", "value"), [("auto_now", True), ("db_default", "x"), ("generated", True)])
def test_a_field_that_the_statements_would_get_wrong_stops_the_start(monkeypatch, name, value):
    call_command("check", tags=["models"])
    monkeypatch.setattr(Job._meta.get_field("created_at"), name, value)
    with pytest.raises(SystemCheckError, match=r"jobs\.Job\.created_at"):
        call_command("check", tags=["models"])


def test_an_expression_and_an_unlisted_model_are_refused():
    with pytest.raises(TypeError, match="use the ORM"):
        update(Job, {"key": "any"}, attempt=F("attempt") + 1)
    with pytest.raises(AssertionError, match="Use the ORM"):
        insert(Guest())
