"""Two throwaway Parleys on loopback, driven through the same commands that an operator would type."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from odrl.policies.model import Policy, Rule
from odrl.policies.writer import write_policy
from odrl.scenarios import Scenario, bundled_scenarios, load_scenario

PROVIDER_ID, CONSUMER_ID = "urn:example:provider", "urn:example:consumer"
WITH_A_DEAL, WITH_NO_DEAL = "hospital-records", "library-loans"
TOKEN_VARIABLE = "PARLEY_PARTNER_TOKEN"
SECONDS_TO_START = 180


class DemoFailed(Exception):
    pass


class Site:
    """A Parley with a data folder of its own. It has none of this one's settings or keys."""

    def __init__(self, folder: Path, participant_id: str) -> None:
        folder.mkdir()
        self.folder, self.participant_id = folder, participant_id
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("PARLEY_")},
            **dict.fromkeys(["DATABASE_URL", "REDIS_URL"], ""),
            "DJANGO_SETTINGS_MODULE": "parley.settings",
            "PARLEY_DATA_DIR": str(folder),
            "PARLEY_DATASPACE_ID": participant_id,
            "PYTHONPATH": os.pathsep.join([str(settings.PACKAGE_DIR.parent), *sys.path]),
        }
        self._server: subprocess.Popen[bytes] | None = None

    def command(self, *arguments: object) -> list[str]:
        return [sys.executable, "-c", "from parley.cli import main; main()", *map(str, arguments)]

    def run(self, *arguments: object) -> str:
        done = subprocess.run(
            self.command(*arguments),
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode:
            raise DemoFailed(done.stderr)
        return done.stdout.strip()

    def register(self, other: "Site", url: str) -> None:
        options = ["--url", url, "--token-env", TOKEN_VARIABLE]
        other.environment[TOKEN_VARIABLE] = self.run(
            "dataspace", "partner", "add", other.participant_id, *options
        )

    def start(self) -> None:
        with (self.folder / "log").open("w") as log:
            self._server = subprocess.Popen(
                self.command("serve", "--port", self.port),
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

    def wait_until_up(self) -> None:
        deadline = time.monotonic() + SECONDS_TO_START
        while "is running" not in (log := (self.folder / "log").read_text(errors="replace")):
            if self._server is None or self._server.poll() is not None or time.monotonic() > deadline:
                raise DemoFailed(f"The server at {self.url} did not start.\n{log}")
            time.sleep(0.2)

    def kill(self) -> None:
        if self._server:
            self._server.kill()
            self._server.wait()

    def policy_options(self, scenario: Scenario, side: str) -> list[object]:
        """Writes one side's two files. They name no target or party, so the negotiation's apply."""
        options: list[object] = []
        for flag, name in (("--policy", side), ("--hard", f"hard_{side}")):
            policy: Policy = getattr(scenario, name)
            path = self.folder / f"{name}.json"
            path.write_text(json.dumps(write_policy(policy._replace(shared=Rule("policy")))))
            options += [flag, path]
        return options


@contextmanager
def two_sites() -> Iterator[tuple[Site, Site]]:
    """A provider and a consumer with empty databases. Neither is started."""
    with TemporaryDirectory(prefix="parley-dataspace-") as folder, ExitStack() as stack:
        provider, consumer = (
            Site(Path(folder, "provider"), PROVIDER_ID),
            Site(Path(folder, "consumer"), CONSUMER_ID),
        )
        stack.callback(provider.kill)
        stack.callback(consumer.kill)
        provider.run("migrate")
        for path in provider.folder.glob("parley.sqlite3*"):
            shutil.copy(path, consumer.folder)
        yield provider, consumer


def run_demo(say: Callable[[str], None]) -> None:
    say("Setting up two throwaway sites…")
    with two_sites() as (provider, consumer):
        provider.register(consumer, consumer.url)
        consumer.register(provider, provider.url)
        for site in (provider, consumer):
            site.start()
        for site in (provider, consumer):
            site.wait_until_up()
            say(f"{site.participant_id} listens at {site.url}")
        agreement = _negotiate(provider, consumer, WITH_A_DEAL, say)
        if not agreement or provider.run("dataspace", "agreement", json.loads(agreement)["@id"]) != agreement:
            raise DemoFailed("The two sites do not hold the same agreement.")
        say(f"\nBoth sites hold this agreement:\n{agreement}")
        if _negotiate(provider, consumer, WITH_NO_DEAL, say):
            raise DemoFailed("The two sites agreed, though no lawful deal exists.")


def _negotiate(provider: Site, consumer: Site, name: str, say: Callable[[str], None]) -> str:
    """Shows the consumer's view, and returns the agreement if there is one."""
    scenario, dataset = load_scenario(bundled_scenarios()[name]), f"urn:example:{name}"
    say(f"\n== {scenario.title} ==\n{scenario.story}\n")
    provider.run("dataspace", "offer", dataset, *provider.policy_options(scenario, "provider"), "--rounds", 5)
    options = [*consumer.policy_options(scenario, "consumer"), "--rounds", 5]
    with subprocess.Popen(
        consumer.command("dataspace", "request", provider.participant_id, dataset, *options),
        env=consumer.environment,
        cwd=consumer.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        assert process.stdout and process.stderr
        last_state = ""
        for line in map(str.rstrip, process.stderr):
            say(line.removeprefix("CommandError: "))
            last_state = line if line in ("FINALIZED", "TERMINATED") else last_state
        if not last_state:
            raise DemoFailed("The negotiation did not end.")
        return process.stdout.read().strip()
