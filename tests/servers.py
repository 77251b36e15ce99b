"""Real Parley processes on the test's own database, so that a test can use the ORM beside them."""

import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from django.db import connection

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]
REDIS_URL = os.environ.get("PARLEY_TEST_REDIS_URL", "")


def wait_for(condition, seconds=60):
    """The condition's first true value. The limit catches a hang; it is no measure of speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.05)
    return value


def process_environment(**extra):
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        database_url = f"sqlite:///{name}"
    else:
        database_url = urlsplit(os.environ["PARLEY_TEST_DATABASE_URL"])._replace(path=f"/{name}").geturl()
    return {
        **os.environ,
        "DJANGO_SETTINGS_MODULE": "parley.settings",
        "DATABASE_URL": database_url,
        "REDIS_URL": REDIS_URL,
        "PYTHONPATH": str(ROOT),
        **extra,
    }


class Server:
    """`parley serve`, and with PARLEY_TEST_REDIS_URL also a worker and beat."""

    def __init__(self, log_path):
        self.log_path = log_path
        self.port = 0
        self.sub_path = ""
        self.processes = []

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}{self.sub_path}"

    def start(self, *flags, **environment):
        commands = [
            ["serve", "--port", str(self.port), *flags],
            *([["worker"], ["beat"]] if REDIS_URL else []),
        ]
        with self.log_path.open("w") as log:
            for command in commands:
                self.processes.append(
                    subprocess.Popen(
                        [*MANAGE, *command], env=process_environment(**environment), stdout=log, stderr=log
                    )
                )
        self.port = int(wait_for(self._announced_port, 120)[1])
        return self

    def start_under(self, sub_path):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port, self.sub_path = spare.getsockname()[1], sub_path
        return self.start(PARLEY_BASE_URL=self.url)

    def _announced_port(self):
        assert all(process.poll() is None for process in self.processes), self.log_path.read_text()
        return re.search(rf":(\d+){self.sub_path}/play/", self.log_path.read_text())

    def kill(self):
        """As `kill -9` does."""
        while self.processes:
            process = self.processes.pop()
            process.kill()
            process.wait()
