"""What Parley overrides or calls that its libraries do not promise. pyproject.toml bounds each of them."""

import inspect
import tomllib

import pytest
from django.utils.module_loading import import_string
from packaging.requirements import Requirement

from tests.servers import ROOT

USED = {
    "channels.layers.InMemoryChannelLayer:_clean_expired": "self",
    "kombu.transport.memory.Channel:_put": "self queue message kwargs",
    "kombu.transport.memory.Transport:drain_events": "self connection timeout",
    "celery.beat.Scheduler:apply_entry": "self entry producer",
    "celery.beat.Scheduler:adjust": "self n drift",
    "celery.concurrency.thread.TaskPool:on_apply": "self target args kwargs callback accept_callback _",
    "celery.concurrency.thread.TaskPool:on_stop": "self",
    "django.core.handlers.asgi.ASGIHandler:read_body": "self receive",
    "django.core.handlers.asgi.ASGIHandler:create_request": "self scope body_file",
    "django.core.handlers.asgi.ASGIHandler:send_response": "self response send",
    "django.core.handlers.asgi.ASGIHandler:load_middleware": "self is_async",
    "django.db.backends.postgresql.base.DatabaseWrapper:_prepare_cursor": "self cursor",
    "django.db.backends.postgresql.base.DatabaseWrapper:get_new_connection": "self conn_params",
    "django.db.backends.postgresql.base.ServerBindingCursor:execute": "self query params prepare binary",
    "django.db.migrations.executor.MigrationExecutor:migrate": "self targets plan state fake fake_initial",
    "django.db.migrations.loader.MigrationLoader:project_state": "self nodes at_end",
    "django.db.models.Field:get_col": "self alias output_field",
}


@pytest.mark.parametrize("name", USED)
def test_it_is_where_it_was_and_its_library_is_bounded(name):
    owner, method = name.split(":")
    assert " ".join(inspect.signature(getattr(import_string(owner), method)).parameters) == USED[name]
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [bounds] = [each.specifier for each in map(Requirement, listed) if each.name == owner.split(".")[0]]
    assert any(bound.operator == "<" and "." in bound.version for bound in bounds), "Bound its minor version."
