import socket
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from parley.health import background, services
from parley.health.heartbeats import SWEEPER, living, note_worker
from parley.health.models import Heartbeat
from parley.jobs.models import Job
from parley.llm.models import LanguageModel
from tests.servers import wait_for


def alive(name, *queues, seconds_ago=0):
    seen_at = timezone.now() - timedelta(seconds=seconds_ago)
    return Heartbeat.objects.create(name=name, queues=queues, seen_at=seen_at)


def waiting_job(queue, seconds):
    due = timezone.now() - timedelta(seconds=seconds)
    Job.objects.create(key=f"{queue}{seconds}", queue=queue, run_after=due, check_at=due)


def problems():
    return [finding.text for finding in background.current_problems()]


@pytest.fixture
def healthy(db):
    alive(SWEEPER)
    alive("worker", "moves", "llm", "bulk")


@pytest.fixture
def closed_port():
    """Ours for the length of the test, and refusing every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_the_admin_warns_only_when_no_worker_is_alive(healthy, admin_client):
    assert "No worker is alive" not in admin_client.get("/admin/").text
    Heartbeat.objects.update(seen_at=timezone.now() - timedelta(seconds=21))
    for url in ("/admin/", "/admin/studies/study/"):
        page = admin_client.get(url).text
        assert "No worker is alive" in page
        assert "Start parley serve" in page


def test_the_sign_in_page_tells_a_stranger_nothing(client, db):
    assert "No worker" not in client.get("/admin/login/").text


def test_a_queue_without_a_worker_and_a_silent_sweeper_are_named(db):
    alive("worker", "moves", "bulk")
    alive("dead worker", "llm", seconds_ago=60)
    assert problems() == ["No worker serves the queue llm, so assistants and LLM partners stand still."]
    alive("new worker", "llm")
    assert [text[:26] for text in problems()] == ["The sweeper is not running"]


def test_work_piles_up_only_when_people_wait_for_it(healthy):
    waiting_job("moves", 5)
    waiting_job("moves", -600)
    waiting_job("bulk", 3600)
    assert problems() == []
    waiting_job("moves", 100)
    (text,) = problems()
    assert text.startswith("Work is piling up: 2 waiting for partners' moves and timers, the oldest for 1")


def test_a_key_counts_where_the_workers_run(db, monkeypatch):
    LanguageModel.objects.create(name="Big", model="big", api_key_env="BIG_KEY")
    note_worker(["llm"])
    monkeypatch.setenv("BIG_KEY", "only in the doctor's shell")
    (finding,) = background.check_model_keys()
    assert finding.text == '"Big" needs BIG_KEY, which is not set.'
    note_worker(["llm"])
    assert [finding.remedy for finding in background.check_model_keys()] == [""]


def test_the_doctor_fails_and_gives_a_remedy_for_each_problem(transactional_db, settings, closed_port):
    settings.EMBEDDED, settings.REDIS_URL = False, f"redis://127.0.0.1:{closed_port}/0"
    settings.BASE_URL = f"http://127.0.0.1:{closed_port}"
    printed = StringIO()
    with pytest.raises(CommandError, match="5 to fix"):
        call_command("doctor", stdout=printed)
    for remedy in ("correct REDIS_URL", "`parley worker`", "`parley beat`", "createsuperuser", "DNS record"):
        assert remedy in printed.getvalue()


@pytest.mark.services
def test_the_doctor_finds_a_running_site_well_and_knows_another_key(server, admin_user, settings):
    settings.BASE_URL = server.url
    wait_for(lambda: living().count() == 3)
    printed = StringIO()
    call_command("doctor", stdout=printed)
    assert f"{server.url} reaches this site" in printed.getvalue()
    settings.SECRET_KEY = "another key"
    (finding,) = services.check_base_url()
    assert "another secret key" in finding.text
