import re
import subprocess

import pytest
import yaml
from twisted.web.http import HTTPFactory

from tests.servers import MANAGE, ROOT

SERVICES = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]


def test_a_one_off_command_never_rebuilds_the_image():
    assert SERVICES["migrate"]["pull_policy"] == "never"


def test_the_proxy_and_the_web_processes_may_hold_many_sockets():
    assert all(SERVICES[name]["ulimits"]["nofile"] > 10_000 for name in ("proxy", "web1", "web2"))


def test_a_worker_can_reach_a_model_on_the_machine():
    assert "host.docker.internal:host-gateway" in SERVICES["llm"]["extra_hosts"]


def test_caddy_drops_an_idle_connection_before_daphne_does():
    seconds = re.search(r"keepalive (\d+)s", (ROOT / "deploy/Caddyfile").read_text())[1]
    assert int(seconds) < HTTPFactory().timeOut


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_dotenv_that_is_not_utf_8_is_explained(tmp_path, encoding):
    (tmp_path / ".env").write_text("# Café\nPARLEY_TIME_ZONE=UTC\n", encoding)
    run = subprocess.run([*MANAGE, "check"], cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr.strip().endswith(".env: this is not UTF-8 text. Save it as UTF-8.")
    assert "Traceback" not in run.stderr
