"""An operator sees trouble, and cheap input is cheap to refuse."""

import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from filelock import FileLock
from prometheus_client.parser import text_string_to_metric_families

from parley.documents import DocumentError, read_yaml
from parley.jobs.models import Job
from parley.llm.models import LLMCall
from tests.launch.test_health import alive, problems, waiting_job
from tests.servers import MANAGE, process_environment
from tests.studies.building import Person, published

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("megabytes", "status", "is_named"), [(5000, 200, False), (150, 200, True), (0, 503, True)]
)
def test_a_disk_that_fills_is_seen(client, monkeypatch, megabytes, status, is_named):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=megabytes * 10**6))
    assert client.get("/healthz").status_code == status
    assert any("disk" in problem for problem in problems()) == is_named


def test_metrics_need_the_token_and_show_queues_failures_and_spend(client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "right"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    alive("worker", "llm")
    waiting_job("bulk", 1)
    Job.objects.update(status="failed")
    waiting_job("moves", 4000)
    for status, cost in [("answered", "0.25"), ("answered", "0.5"), ("failed", None)]:
        LLMCall.objects.create(sent=[], model_name='A "b"', status=status, cost=cost)
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    found = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert found["parley_queue_age_seconds", "moves"] == pytest.approx(4000, abs=100)
    assert (found["parley_failed_jobs", "bulk"], found["parley_workers", "llm"]) == (1, 1)
    assert found["parley_model_dollars", 'A "b"', "answered"] == 0.75
    assert found["parley_model_calls", 'A "b"', "failed"] == 1


def test_a_long_text_counts_each_time_that_an_alias_repeats_it():
    with pytest.raises(DocumentError, match="5,000,000 characters"):
        read_yaml(f"a: &a {'x' * 400_000}\nb: [{'*a, ' * 2000}]", "study.yaml")


def test_sign_ins_under_new_names_are_limited(client, monkeypatch, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr("parley.people.limits.time", SimpleNamespace(time=lambda: 0))
    answers = [client.post("/admin/login/", {"username": f"n{n}", "password": "x"}) for n in range(21)]
    assert [answer.status_code for answer in answers] == [200] * 20 + [429]


def test_autosave_is_limited(monkeypatch):
    monkeypatch.setattr("parley.people.limits.time", SimpleNamespace(time=lambda: 0))
    person = Person(published())
    url = f"{person.row.get_absolute_url()}draft/"
    assert [person.client.post(url).status_code for _ in range(241)] == [204] * 240 + [429]


@pytest.mark.django_db(transaction=True)
def test_a_huge_post_is_refused_without_being_held(server):
    def peak_megabytes():
        status = Path(f"/proc/{server.processes[0].pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1000

    form = {"Content-Type": "application/x-www-form-urlencoded"}
    before = peak_megabytes() if psutil.LINUX else 0
    answer = httpx.post(
        f"{server.url}/play/", content=(b"a=1&" * 250_000 for _ in range(400)), headers=form, timeout=90
    )
    assert answer.status_code == 413
    # The server is still warming up, which takes memory too.
    assert not psutil.LINUX or peak_megabytes() - before < 350


@pytest.mark.django_db(transaction=True)
def test_a_second_server_on_one_folder_is_refused(tmp_path):
    environment = process_environment(PARLEY_DATA_DIR=str(tmp_path), REDIS_URL="")
    with FileLock(tmp_path / "serve.lock"):
        second = subprocess.run(
            [*MANAGE, "serve", "--port", "0"], env=environment, capture_output=True, text=True, timeout=100
        )
    assert (second.returncode, "Another `parley serve`" in second.stderr) == (1, True)


def test_an_answer_that_may_have_no_body_leaves_nothing_on_the_connection(server):
    tag = httpx.get(f"{server.url}/static/parley/live.js", trust_env=False).headers["ETag"]
    headers = f"Host: localhost\r\nAccept-Encoding: gzip\r\nIf-None-Match: {tag}\r\nConnection: close"
    for request, status in (("GET /static/parley/live.js", b"304"), ("HEAD /play/", b"200")):
        with socket.create_connection(("127.0.0.1", server.port)) as link:
            link.sendall(f"{request} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
            head, _, body = link.makefile("rb").read().partition(b"\r\n\r\n")
        assert (head.split()[1], body) == (status, b"")
