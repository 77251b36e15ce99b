import socket
import subprocess

import httpx
import pytest
from django.test import Client, RequestFactory
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from mediation.models import Room
from negotiation.models import Session
from parley.environment import checked_base_url
from parley.guards import MAX_BODY_BYTES
from parley.people.addresses import client_address
from parley.people.guests import COOKIE
from parley.people.limits import limit_arrivals
from tests.servers import MANAGE, process_environment
from tests.studies.building import CONSENT, published

ROOM = {"scenario": "insurer_drug_contract", "mediator": "none", "difficulty": "easy"}


def test_a_public_address_is_all_that_check_deploy_needs(db):
    code = (
        "from django.conf import settings; from django.core.management import call_command;"
        "call_command('check', deploy=True, fail_level='WARNING');"
        "print(settings.OPEN_PLAYGROUND, settings.PROXIES)"
    )
    environment = process_environment(PARLEY_BASE_URL="https://parley.example.org", PARLEY_SECRET_KEY="")
    command = [*MANAGE, "shell", "-v0", "-c", code]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.stdout == "System check identified no issues (1 silenced).\nFalse 1\n", result.stderr


@pytest.mark.parametrize("url", ["parley.example.org", "https://example.org/a/../b", "ftp://example.org"])
def test_a_base_url_that_cannot_work_is_refused(url):
    with pytest.raises(SystemExit, match="Write it like"):
        checked_base_url(url)


@pytest.mark.parametrize(("url", "form", "model"), [("/play/", {}, Session), ("/play/room/", ROOM, Room)])
def test_a_closed_playground_is_for_staff_alone(settings, client, researcher, url, form, model):
    settings.OPEN_PLAYGROUND = False
    assert [client.get(url).status_code, client.post(url, form).status_code] == [403, 403]
    assert not model.objects.exists()
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    assert client.post(url, form).status_code == 302
    assert model.objects.count() == 1


@pytest.mark.parametrize(("url", "form"), [("/play/", {}), ("/play/room/", ROOM)])
def test_dropping_the_cookie_does_not_lift_the_playgrounds_limit(db, settings, still_clock, url, form):
    settings.ARRIVALS_A_MINUTE = 2
    answers = [Client(REMOTE_ADDR="192.0.2.1").post(url, form) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [302, 302, 200]
    assert "Wait a minute" in answers[-1].text
    assert Client(REMOTE_ADDR="192.0.2.2").post(url, form).status_code == 302


def test_a_lecture_hall_on_one_address_gets_in_and_a_flood_does_not(db, still_clock):
    study = published(CONSENT)

    def arrive(address):
        return Client(REMOTE_ADDR=address).get(study.get_absolute_url(), follow=True)

    for _ in range(599):
        limit_arrivals(RequestFactory().get("/", REMOTE_ADDR="192.0.2.1"))
    assert [arrive("192.0.2.1").status_code for _ in range(2)] == [200, 429]
    assert arrive("192.0.2.2").status_code == 200
    assert study.participants.count() == 2


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "10.0.0.2"),
        (1, "198.51.100.9, 192.0.2.1", "192.0.2.1"),
        (2, "198.51.100.9, 192.0.2.1, 10.0.0.3", "192.0.2.1"),
        (1, "", "10.0.0.2"),
        (3, "192.0.2.1", "10.0.0.2"),
        (1, "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
    ],
)
def test_only_our_own_proxies_say_where_a_request_came_from(settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    request = RequestFactory().get("/", REMOTE_ADDR="10.0.0.2", HTTP_X_FORWARDED_FOR=forwarded)
    assert client_address(request) == address


def test_ten_wrong_passwords_lock_out_the_guesser_and_not_the_owner(settings, researcher):
    settings.PROXIES, settings.PASSWORD_HASHERS = 1, ["django.contrib.auth.hashers.MD5PasswordHasher"]
    researcher.set_password("right")
    researcher.save()

    def sign_in(password, forwarded):
        form = {"username": researcher.username, "password": password}
        return Client(HTTP_X_FORWARDED_FOR=forwarded).post("/admin/login/", form)

    statuses = [sign_in("wrong", f"198.51.100.{n}, 192.0.2.1").status_code for n in range(10)]
    assert statuses == [200] * 9 + [429]
    assert "Try again in 15 minutes" in sign_in("right", "192.0.2.1").text
    assert sign_in("right", "192.0.2.2").status_code == 302


@pytest.mark.parametrize("url", ["/play/", "/study/nothing/", "/nothing", "/admin/login/"])
def test_pages_load_nothing_from_other_sites(client, db, url):
    policy = client.get(url).headers["Content-Security-Policy"]
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert ("unsafe" in policy) == url.startswith("/admin/")


def test_the_server_refuses_sockets_from_other_origins_and_large_bodies(server):
    with httpx.Client(base_url=server.url) as browser:
        browser.get("/play/")
        browser.post("/play/", data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        large = bytes(MAX_BODY_BYTES + 1)
        assert browser.post("/play/", files={"file": large}).status_code == 413
        assert browser.post("/play/", content=iter([large])).status_code == 413
        assert browser.post("/admin/login/", files={"file": large}).status_code == 403
    url = f"ws://127.0.0.1:{server.port}/ws/streams/{Session.objects.get().stream_id}/"
    cookie = {"Cookie": f"{COOKIE}={browser.cookies[COOKIE]}"}
    with connect(url, origin=server.url, additional_headers=cookie) as socket:
        assert "cursor" in socket.recv(30)
    for origin in (None, "null", "https://elsewhere.example", f"http://127.0.0.1:{server.port + 1}"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, origin=origin, additional_headers=cookie)


def test_only_the_health_check_is_served_over_plain_http(idle_server):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        idle_server.port = spare.getsockname()[1]
    idle_server.sub_path = "/lab"
    server = idle_server.start(PARLEY_BASE_URL=idle_server.url.replace("http", "https"))
    paths = ("/healthz", "/play/", "/study/healthz")
    assert [httpx.get(server.url + path, trust_env=False).status_code for path in paths] == [200, 301, 301]
