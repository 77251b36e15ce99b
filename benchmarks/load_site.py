"""A Parley of the load benchmark's own, on loopback, and what its processes use."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

import django
import psutil

ROOT = Path(__file__).resolve().parent.parent
START_SECONDS = 120
DATABASES = ("postgres", "redis-server")


class Site:
    """One embedded process or, with REDIS_URL, a web process, beat, and a worker for each kind of work."""

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="parley-load-")
        self.path = Path(self.folder.name)
        self.log = self.path / "parley.log"
        self.is_embedded = not os.environ.get("REDIS_URL")
        self.processes: dict[str, psutil.Popen] = {}
        self.url = ""
        # It runs in the temporary folder, so that no `.env` is read.
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("PARLEY_")},
            "PARLEY_DATA_DIR": str(self.path),
            "DJANGO_SETTINGS_MODULE": "parley.settings",
            "PYTHONPATH": str(ROOT),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for process in self.processes.values():
            process.kill()
            process.wait()
        if error[0] and self.log.exists():
            print(self.log.read_text(), file=sys.stderr)
        self.folder.cleanup()

    def run(self, script: str, *arguments: str) -> None:
        command = [sys.executable, str(ROOT / script), *arguments]
        subprocess.run(command, cwd=self.path, env=self.environment, stdout=sys.stderr, check=True)

    def set_up_django(self) -> None:
        """Migrate the site's database, and let this process use it too."""
        self.run("manage.py", "migrate", "--verbosity", "0")
        os.chdir(self.path)
        os.environ.update(self.environment)
        sys.path.insert(0, str(ROOT))
        django.setup()

    def start(self) -> None:
        commands = {"web": ["serve", "--port", "0"]}
        if not self.is_embedded:
            commands["moves"] = ["worker", "--queue", "moves"]
            commands["llm"] = ["worker", "--queue", "llm", "--queue", "bulk"]
            commands["beat"] = ["beat"]
        with self.log.open("w") as log:
            for name, arguments in commands.items():
                command = [sys.executable, str(ROOT / "manage.py"), *arguments]
                self.processes[name] = psutil.Popen(
                    command, cwd=self.path, env=self.environment, stdout=log, stderr=log
                )
        deadline = time.monotonic() + START_SECONDS
        while not (found := re.search(r"(http://\S+)/play/", self.log.read_text())):
            if time.monotonic() > deadline or any(p.poll() is not None for p in self.processes.values()):
                raise RuntimeError("Parley did not start.")
            time.sleep(0.1)
        self.url = found[1]

    def cpu_seconds(self) -> dict[str, float]:
        """With every PostgreSQL and Redis on this machine, so let nothing else use them."""
        seconds = {name: sum(process.cpu_times()[:2]) for name, process in self.processes.items()}
        for process in () if self.is_embedded else psutil.process_iter(["name", "cpu_times"]):
            if (name := process.info["name"]) in DATABASES:
                seconds[name] = seconds.get(name, 0) + sum(process.info["cpu_times"][:4])
        return seconds

    def megabytes(self) -> dict[str, float]:
        return {name: process.memory_info().rss / 2**20 for name, process in self.processes.items()}
