"""What a researcher does to a running study, also from a page that is out of date."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from mediation.models import Room
from parley.live.models import Notice
from studies.actions.oversight import extend_time, send_message
from studies.actions.timeouts import time_out_if_idle
from studies.models import Participant, Study, Visit
from studies.reports.dashboard import dashboard_of
from tests.races import at_once
from tests.studies.admin_forms import FormReader
from tests.studies.building import CONSENT, DEBRIEF, Person, draft, published, rounds
from tests.studies.lobby import lobby, meet, room
from tests.studies.test_lobby_pairs import exported

pytestmark = pytest.mark.django_db


def form_on(client, url):
    return FormReader(client.get(url).text).values


def page_of(person):
    return reverse("admin:studies_participant_change", args=[person.row.pk])


def test_a_message_stands_on_every_page_until_it_is_read(admin_client, admin_user):
    person = Person(published(rounds(), DEBRIEF))
    send_message(person.row, admin_user, "Hello there")
    session = person.start_round()
    assert "Hello there" in person.open(session.get_absolute_url()).html
    assert f"{person.row.get_absolute_url()}withdraw/" in person.html
    person.reload().walk_away_from_round()
    assert "Hello there" in person.send().html
    assert "Not read yet" in admin_client.get(page_of(person)).text
    for reader in (Person(), person):
        assert Notice.objects.get().read_at is None
        reader.client.post("/notices/read/", {"id": Notice.objects.get().pk}, "application/json")
    assert "Hello there" not in person.reload().html
    assert "Read at" in admin_client.get(page_of(person)).text


def test_a_message_reaches_a_room_whose_people_are_not_idle(admin_user):
    study = published(lobby(1), room())
    (person,) = meet(study, 1)
    send_message(person.row, admin_user, "Hello there")
    assert Room.objects.get().stream.events.filter(kind="notice", audience="seat:0").exists()
    assert "Hello there" in person.open(Room.objects.get().get_absolute_url()).html
    assert f"{person.row.get_absolute_url()}withdraw/" in person.html
    long_ago = timezone.now() - timedelta(minutes=9)
    Participant.objects.update(active_at=long_ago), Visit.objects.update(started_at=long_ago)
    assert [row.idle_minutes for row in dashboard_of(study, tests=False)["under_way"]] == [0]


def test_a_keystroke_does_not_undo_a_time_out_that_was_put_off(admin_user, monkeypatch):
    person, now = Person(published(rules={"idle_minutes": 10})), timezone.now()
    extend_time(person.row, admin_user, 30)
    person.client.post(f"{person.url}draft/", {"turn": person.turn})
    for minutes, exit_status in [(39, ""), (41, "timed_out")]:
        monkeypatch.setattr(timezone, "now", lambda minutes=minutes: now + timedelta(minutes=minutes))
        time_out_if_idle(person.row)
        assert person.row.exit_status == exit_status


def test_the_time_out_at_the_debrief_is_not_in_their_seconds(monkeypatch, tmp_path):
    study, later = published(CONSENT, DEBRIEF), timezone.now() + timedelta(minutes=61)
    closed, withdrawn = Person(study).send(consent="yes"), Person(study)
    withdrawn.post(f"{withdrawn.url}withdraw/")
    monkeypatch.setattr(timezone, "now", lambda: later)
    time_out_if_idle(closed.row)
    done, erased = exported(study, tmp_path, "participants")
    assert (done["status"], float(done["seconds"]) < 600) == ("done", True)
    assert list(erased)[: sum(map(bool, erased.values()))] == [
        "participant",
        "is_test",
        "version",
        "version_hash",
        "source",
        "status",
    ]


def test_a_stale_page_adds_no_time_to_a_round(admin_client):
    person = Person(published(rounds()))
    form = form_on(admin_client, page_of(person))
    session = person.start_round()
    assert admin_client.post(page_of(person), form | {"act": "extend"}).status_code == 409
    assert person.row.visits.get().session.deadline == session.deadline


@pytest.mark.services
def test_a_double_click_adds_time_once(transactional_db, client_of, admin_user):
    person = Person(published(rounds()))
    session, url, clients = person.start_round(), page_of(person), [client_of(admin_user) for _ in range(2)]
    form = form_on(clients[0], url) | {"act": "extend"}
    answers = at_once(*(lambda client=client: client.post(url, form).url for client in clients))
    assert answers == [url, url]
    clients[0].post(url, form_on(clients[0], url) | {"act": "extend"})
    assert person.row.visits.get().session.deadline - session.deadline == timedelta(minutes=10)


def test_a_stale_settings_tab_does_not_put_the_old_capacity_back(admin_client):
    study = published()
    url = reverse("admin:studies_study_change", args=[study.pk])
    form = form_on(admin_client, url)
    Study.objects.filter(pk=study.pk).update(capacity=120)
    assert "A test study: capacity" in admin_client.post(url, form | {"contact": "The lab"}).text
    assert admin_client.post(url, form_on(admin_client, url) | {"capacity": 99999999999}).status_code == 200
    assert admin_client.post(url, form_on(admin_client, url) | {"contact": "The lab"}).status_code == 302
    assert Study.objects.values_list("capacity", "contact").get(pk=study.pk) == (120, "The lab")


def test_a_stale_page_does_not_publish_what_it_did_not_show(admin_client):
    study = draft()
    url = reverse("admin:study_publish", args=[study.pk])
    form = form_on(admin_client, url)
    Study.objects.filter(pk=study.pk).update(n_steps=1)
    assert "Nothing was published" in admin_client.post(url, form, follow=True).text
    assert "Version 1 is published" in admin_client.post(url, form_on(admin_client, url), follow=True).text
