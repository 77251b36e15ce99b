import os
import shutil
from pathlib import Path

import hypothesis
import pytest
from django.core.cache import cache

from parley.collector import collect_rarely
from tests.fake_provider import FakeProvider
from tests.servers import Server

collect_rarely()
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

pytest_plugins = ["tests.skips"]

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture(scope="session")
def samples():
    if not os.environ.get("PARLEY_SAMPLES"):
        pytest.skip("PARLEY_SAMPLES is not set")
    return Path(os.environ["PARLEY_SAMPLES"]).resolve()


@pytest.fixture
def provider():
    from parley.llm.core import load_litellm

    # On a busy machine this takes longer than an outage, so it is done before the test starts any clock.
    load_litellm()
    with FakeProvider() as fake:
        yield fake


@pytest.fixture
def language_model(provider, db):
    """A named model at the fake provider, at $1 for a million tokens in and $2 out."""
    from parley.llm.models import LanguageModel

    return LanguageModel.objects.create(
        name="Fake",
        model="gpt-4o-mini",
        api_base=provider.api_base(),
        retries=0,
        input_price=1,
        output_price=2,
    )


@pytest.fixture
def researcher(db):
    return make_researcher("researcher")


@pytest.fixture
def other_researcher(db):
    return make_researcher("other-researcher")


def make_researcher(username):
    from django.contrib.auth.models import Group, User

    user = User.objects.create(username=username, is_staff=True)
    user.groups.add(Group.objects.get(name="Researchers"))
    return user


@pytest.fixture
def idle_server(transactional_db, tmp_path):
    """A server that the test starts itself."""
    server = Server(tmp_path / "server.log")
    yield server
    server.kill()
    if server.log_path.exists():
        print(server.log_path.read_text())


@pytest.fixture
def server(idle_server):
    return idle_server.start()


@pytest.fixture
def browser(monkeypatch, transactional_db):
    from playwright.sync_api import sync_playwright

    path = os.environ.get("PARLEY_CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        pytest.skip("Install Chromium, or set PARLEY_CHROMIUM.")
    # Playwright runs an event loop in the test's thread, which Django takes for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        from django.db import connections

        connections.close_all()


@pytest.fixture
def page(browser, idle_server):
    """A desktop page. A script error or a breach of the content policy fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=45_000)
    page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
    page.set_default_timeout(45_000)
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    yield page
    assert problems == []


@pytest.fixture
def sign_in(client):
    """sign_in(page, server, user) gives a browser the user's admin session."""

    def give_session(page, server, user):
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": server.url}
        page.context.add_cookies([cookie])

    return give_session
