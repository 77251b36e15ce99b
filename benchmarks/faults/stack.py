"""The production stack on free loopback ports. Nothing here touches a process that it did not start."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg
import redis

ROOT = Path(__file__).resolve().parents[2]
PARLEY = [sys.executable, "-m", "benchmarks.faults.safeguards"]
WEBS, WORKERS = ("web1", "web2"), ("worker1", "worker2")
START_SECONDS = 180


def wait_until(condition: Callable[[], Any], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


@dataclass
class Process:
    command: list[str]
    log: Path
    answers: Callable[[], Any]
    options: dict[str, Any] = field(default_factory=dict)
    running: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self.log.open("a") as log:
            self.running = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)

    @property
    def is_running(self) -> bool:
        return self.running is not None and self.running.poll() is None

    def await_answer(self) -> None:
        """As a supervisor does, it starts again what exits meanwhile, such as for want of a database."""

        def is_up() -> bool:
            if not self.is_running:
                self.start()
            with suppress(httpx.HTTPError, psycopg.Error, redis.RedisError):
                return bool(self.answers())
            return False

        if not wait_until(is_up, START_SECONDS):
            raise RuntimeError(f"{self.log.stem} did not start:\n{self.log.read_text()[-2000:]}")

    def send(self, number: int) -> list[psutil.Process]:
        """To the process and its children: PostgreSQL has one for each connection."""
        if self.running is None or self.running.poll() is not None:
            return []
        parent = psutil.Process(self.running.pid)
        # Stopped first, so that it starts no child between the listing and the signal.
        parent.suspend()
        family = [*parent.children(recursive=True), parent]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)
        return family

    def forbid_writing(self) -> None:
        """Each write to a file fails from now on. Only a process's own user may set its limits."""
        family = " ".join(str(member.pid) for member in reversed(self.send(signal.SIGCONT)))
        script = f"for pid in {family}; do prlimit --pid $pid --fsize=0: 2>/dev/null; done"
        subprocess.run(["sh", "-c", script], check=False, **self.options)

    def kill(self) -> None:
        psutil.wait_procs(self.send(signal.SIGKILL), timeout=5)

    def stop(self) -> None:
        """As `docker stop` does, except that a process which ignores it fails the run."""
        assert self.running is not None
        self.running.terminate()
        self.running.wait(60)


class Stack:
    def __init__(self, folder: Path, postgres_options: Sequence[str]) -> None:
        self.folder = folder
        postgres_port, self.redis_port, *web_ports = _free_ports(4)
        self.urls = [f"http://127.0.0.1:{port}" for port in web_ports]
        self.database_url = f"postgres://parley@127.0.0.1:{postgres_port}/postgres"
        # PostgreSQL refuses to run as root.
        self.as_database_user: dict[str, Any] = {
            "cwd": folder,
            "user": "nobody" if os.geteuid() == 0 else None,
        }
        postgres = [_postgres_program("postgres"), "-D", "postgres", "-h", "127.0.0.1", "-k", ""]
        self.processes: dict[str, Process] = {}
        self._add(
            "postgres",
            [*postgres, "-p", str(postgres_port), "-N", "200", *postgres_options],
            lambda: psycopg.connect(self.database_url, connect_timeout=2).close() is None,
            self.as_database_user,
        )
        redis_server = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""]
        self._add("redis", redis_server, lambda: self.redis().ping(), {"cwd": folder})
        for name, port, url in zip(WEBS, web_ports, self.urls, strict=True):
            self._add(name, [*PARLEY, "serve", "--port", str(port)], _health_of(url), {"cwd": ROOT})
        for name, command in [*((worker, "worker") for worker in WORKERS), ("beat", "beat")]:
            self._add(name, [*PARLEY, command], lambda: True, {"cwd": ROOT})

    @property
    def environment(self) -> dict[str, str]:
        """It overrides whatever `.env` says of the database, the broker and the address."""
        return {
            "DJANGO_SETTINGS_MODULE": "parley.settings",
            "DATABASE_URL": self.database_url,
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0",
            "PARLEY_DATA_DIR": str(self.folder / "data"),
            "PARLEY_BASE_URL": "",
            "PARLEY_SUPPORT_AGENT": "",
            "PARLEY_DATASPACE_ID": "urn:example:parley",
        }

    def redis(self) -> redis.Redis:
        return redis.Redis("127.0.0.1", self.redis_port, socket_timeout=5)

    def start(self, *names: str) -> None:
        for name in names:
            self.processes[name].start()
        for name in names:
            self.processes[name].await_answer()

    @contextmanager
    def running(self) -> Iterator[None]:
        """With a new database and broker. Whatever is started inside is killed at the end."""
        self.folder.chmod(0o711)
        (self.folder / "postgres").mkdir(mode=0o700)
        if user := self.as_database_user["user"]:
            shutil.chown(self.folder / "postgres", user)
        initdb = [
            _postgres_program("initdb"),
            "-N",
            "-U",
            "parley",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
        ]
        subprocess.run([*initdb, "postgres"], check=True, stdout=subprocess.DEVNULL, **self.as_database_user)
        try:
            self.start("postgres", "redis")
            yield
        finally:
            for process in reversed(self.processes.values()):
                process.kill()
            shutil.rmtree(self.folder / "postgres")

    def _add(
        self, name: str, command: list[str], answers: Callable[[], Any], options: dict[str, Any]
    ) -> None:
        self.processes[name] = Process(command, self.folder / f"{name}.log", answers, options)


def _health_of(url: str) -> Callable[[], bool]:
    return lambda: httpx.get(f"{url}/healthz", trust_env=False, verify=False).is_success


def _free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def _postgres_program(name: str) -> str:
    """Debian keeps the server's programs off the path."""
    found = shutil.which(name) or max(map(str, Path("/usr/lib/postgresql").glob(f"*/bin/{name}")), default="")
    if not found:
        raise SystemExit(f"PostgreSQL's {name} was not found. Install the server, or put it on the PATH.")
    return found
