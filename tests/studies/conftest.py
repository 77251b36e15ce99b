import pytest
from django.test import Client


@pytest.fixture
def client_of(db):
    def signed_in(user):
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in
