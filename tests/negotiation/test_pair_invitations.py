from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from negotiation.models import Session
from negotiation.pairs.models import Attendance, Invitation
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs

pytestmark = pytest.mark.django_db


def test_an_invitation_seats_the_first_person_who_joins_and_nobody_else(client):
    link = client.post("/play/invite/", {"role": "1"}).url
    friend, stranger = Client(), Client()
    assert b"Send them this link" in client.post(link).content
    assert b"Join" in friend.get(link).content
    assert not Session.objects.exists()

    desk = friend.post(link).url
    assert client.get(f"{link}state/").json()["state"] == {"go": desk}
    assert (client.get(link).url, friend.post(link).url) == (desk, desk)
    assert [each.get(desk).context["seat"].role for each in (friend, client)] == [0, 1]
    refused = [stranger.post(link), stranger.get(desk), stranger.get(f"{link}state/")]
    assert [response.status_code for response in refused] == [410, 404, 404]


def test_an_expired_or_mistyped_invitation_says_so(client):
    link = client.post("/play/invite/").url
    Invitation.objects.update(expires_at=timezone.now() - timedelta(hours=2))
    assert b"has expired" in Client().post(link).content
    client.post("/play/invite/")
    assert b"leads to no invitation" in Client().get(link).content
    assert client.post("/play/invite/", {"n_steps": "0"}).context["form"].errors.keys() == {"n_steps"}


@pytest.mark.parametrize(("server_down_for", "status"), [(0, "stopped"), (200, "running")])
def test_a_pair_is_stopped_for_an_absence_unless_the_server_was_down(client, server_down_for, status):
    Client().post(client.post("/play/invite/").url)
    Attendance.objects.filter(role=1).update(seen_at=timezone.now() - timedelta(seconds=200))
    calls = Job.objects.filter(work__endswith="RollCall")
    calls.update(run_after=timezone.now() - timedelta(seconds=server_down_for))
    run_due_jobs()
    assert Session.objects.get().status == status
