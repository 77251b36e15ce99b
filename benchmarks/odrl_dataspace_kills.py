"""Kills each of two Parleys in each state of a negotiation, and checks that both end with one agreement.

    python -m benchmarks.odrl_dataspace_kills

A relay on loopback stands between them. It stops each negotiation at another message: either before the
message arrives, or after it has arrived and before its acknowledgement does. With all of them stopped, the
provider, the consumer or both get SIGKILL and start again. A last pass kills both in mid-flow, with nothing
stopped. It exits with 1 if the two sides differ in anything.
"""

import json
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from typing import Any

import httpx

from odrl.dataspace.demo import Site, two_sites
from odrl.scenarios import bundled_scenarios, load_scenario

# In this one the consumer accepts, so that every kind of message is sent.
SCENARIO, ROUNDS = "court-rulings", 3
STEPS = ("first request", "offers", "request", "ACCEPTED", "agreement", "verification", "FINALIZED")
STOPS = list(product(STEPS, ("before", "after")))
PATIENCE_SECONDS = 600

BEGIN = """
from odrl.dataspace.actions.beginning import request_dataset
from odrl.dataspace.actions.datasets import set_policies
from odrl.policies.files import load_policy
from pathlib import Path
from odrl.dataspace.models import Dataset, Partner
dataset = Dataset(uid="urn:example:data", provider=Partner.objects.get(), decider="bambon", rounds={rounds})
set_policies(dataset, load_policy(Path("consumer.json")), load_policy(Path("hard_consumer.json")))
for _ in range({count}):
    request_dataset(dataset, "{url}")
"""


class Stops:
    """Gives each new negotiation the next stop. Once one has reached its stop, nothing of it passes."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.reset([])

    def reset(self, stops: list[tuple[str, str]]) -> None:
        self.free, self.lifted = list(stops), threading.Event()
        self.given: dict[str, tuple[str, str] | None] = {}
        self.reached: set[str] = set()

    def verdict(self, path: str, body: dict[str, Any]) -> str:
        """ "before", "after", or nothing to let the message pass."""
        pid = body.get("consumerPid", "")
        step = "first request" if "callbackAddress" in body else body.get("eventType") or path.split("/")[-1]
        with self.lock:
            if not pid or self.lifted.is_set():
                return ""
            if pid in self.reached:
                return "before"
            if pid not in self.given:
                self.given[pid] = self.free.pop() if self.free else None
            if (stop := self.given[pid]) and stop[0] == step:
                self.reached.add(pid)
                return stop[1]
        return ""


def relay_to(site: Site, stops: Stops) -> str:
    class Handler(BaseHTTPRequestHandler):
        def relay(self) -> None:
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            verdict, lifted = stops.verdict(self.path, json.loads(content or "{}")), stops.lifted
            headers = {
                name: self.headers[name] for name in ("Authorization", "Content-Type") if name in self.headers
            }
            with suppress(httpx.HTTPError, OSError):
                if verdict != "before":
                    reply = client.request(
                        self.command, site.url + self.path, content=content, headers=headers
                    )
                if verdict:
                    lifted.wait()
                    return
                self.send_response(reply.status_code)
                self.end_headers()
                self.wfile.write(reply.content)

        do_GET = do_POST = relay

        def log_message(self, *_: Any) -> None:
            pass

    client = httpx.Client(timeout=60, trust_env=False)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def negotiations(site: Site) -> list[tuple[str, str, int, int]]:
    """The state, the agreement, and the numbers of moves and of messages."""
    query = """SELECT state, coalesce(agreement, '{}'), move_count,
        (SELECT count(*) FROM dataspace_message WHERE negotiation_id = n.id)
        FROM dataspace_negotiation n JOIN negotiation_session s ON s.id = session_id"""
    with closing(sqlite3.connect(site.folder / "parley.sqlite3", timeout=60)) as database:
        rows = database.execute(query).fetchall()
    return sorted(
        (state, json.dumps(json.loads(text), sort_keys=True), *counts) for state, text, *counts in rows
    )


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting until {what}.")
        time.sleep(0.2)


def restart(sites: list[Site]) -> None:
    for site in sites:
        site.start()
    for site in sites:
        site.wait_until_up()


def run_pass(
    provider: Site, consumer: Site, victims: list[Site], stops: Stops, url: str, *, stopping: bool
) -> None:
    stops.reset(STOPS if stopping else [])
    consumer.run("shell", "-c", BEGIN.format(rounds=ROUNDS, count=len(STOPS), url=url))
    if stopping:
        wait_until(lambda: len(stops.reached) == len(STOPS), "each negotiation is at its stop")
        time.sleep(3)
    else:
        wait_until(lambda: len(stops.given) > len(STOPS) // 2, "half have begun")
    states = {state for site in victims for state, *_ in negotiations(site)}
    for site in victims:
        site.kill()
    stops.lifted.set()
    restart(victims)
    wait_until(
        lambda: all(
            row[0] in ("FINALIZED", "TERMINATED")
            for site in (provider, consumer)
            for row in negotiations(site)
        ),
        "all have ended",
    )
    ours, theirs = negotiations(provider), negotiations(consumer)
    final = sum(row[0] == "FINALIZED" for row in ours)
    names = " and ".join(site.folder.name for site in victims)
    print(
        f"Killed the {names} in {', '.join(sorted(states))}: {final} of {len(ours)} so far are final",
        flush=True,
    )
    if ours != theirs or final != len(ours) or len({row[2:] for row in ours}) != 1:
        sys.exit("The two sides differ, or a negotiation took another course than the rest.")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
    scenario, stops = load_scenario(bundled_scenarios()[SCENARIO]), Stops()
    with two_sites() as (provider, consumer):
        provider.register(consumer, url := relay_to(consumer, stops))
        consumer.register(provider, relay_to(provider, stops))
        consumer.policy_options(scenario, "consumer")
        options = provider.policy_options(scenario, "provider")
        provider.run("dataspace", "offer", "urn:example:data", *options, "--rounds", ROUNDS)
        restart([provider, consumer])
        for victims in ([provider], [consumer], [provider, consumer]):
            run_pass(provider, consumer, victims, stops, url, stopping=True)
        run_pass(provider, consumer, [provider, consumer], stops, url, stopping=False)
    print("Both sides hold the same agreements, moves and messages.")


if __name__ == "__main__":
    main()
