from concurrent.futures import ThreadPoolExecutor
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections

from tests.odrl.dataspace.building import register
from tests.odrl.dataspace.scripted import TOKEN, ScriptedPartner, call


class QuietHandler(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def scripted(db, monkeypatch, settings):
    """A registered partner on loopback. The test says where Parley is."""
    monkeypatch.setenv("PARLEY_TEST_PARTNER_TOKEN", TOKEN)
    settings.DATASPACE_ID = "urn:example:parley"
    partner = ScriptedPartner()
    _, partner.token = register(partner.url)
    yield partner
    partner.stop()


@pytest.fixture
def partner(scripted):
    """It reaches Parley over HTTP. The test's own thread serves each call, inside the test's transaction."""
    with (
        make_server("127.0.0.1", 0, WSGIHandler(), handler_class=QuietHandler) as site,
        ThreadPoolExecutor() as pool,
    ):

        def served(*arguments):
            for signal in (request_started, request_finished):
                signal.disconnect(close_old_connections)
            answer = pool.submit(call, *arguments)
            site.handle_request()
            return answer.result()

        scripted.call, scripted.site = served, f"http://127.0.0.1:{site.server_port}"
        scripted.parley = (
            scripted.site
            + served(f"{scripted.site}/.well-known/dspace-version")[1]["protocolVersions"][0]["path"]
        )
        yield scripted
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)
