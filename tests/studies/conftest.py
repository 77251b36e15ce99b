import pytest
from django.test import Client

from studies.prolific.fake.server import FakeProlific
from tests.studies.prolific_world import TOKEN_VARIABLE, World


@pytest.fixture
def client_of(db):
    def signed_in(user):
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def world(researcher, monkeypatch):
    """A researcher, and a fake Prolific whose token is in the environment."""
    with FakeProlific() as fake:
        monkeypatch.setenv(TOKEN_VARIABLE, fake.market.token)
        yield World(fake, researcher)
