"""Have outside agents wait for turns, and print one line of JSON: what that holds, and how fast a turn comes.

    python benchmarks/agents.py [AGENTS [TURNS]]
    python benchmarks/agents.py --fuzz      # Schemathesis against the API instead; pip install schemathesis

It is embedded, unless DATABASE_URL and REDIS_URL are set. Give it databases of its own.
"""

import argparse
import asyncio
import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from load_site import Site

WAIT_SECONDS = 50
CHECKS = ",".join(
    [
        "not_a_server_error",
        "ignored_auth",
        *(f"{part}_conformance" for part in ("status_code", "content_type", "response_schema")),
    ]
)


def add_agents(count: int) -> list[tuple[str, str, str]]:
    """Each one's token, and the desk and cookie of a person who plays it."""
    from django.contrib.auth.models import User

    from negotiation.actions.sessions import start_session
    from negotiation.models import Agent, Scenario
    from negotiation.specs import PartnerSpec, SeatSetup, SessionSetup
    from negotiation.strategies import OUTSIDE
    from parley.people.guests import COOKIE, cookie_value
    from parley.people.models import Guest, Ownership

    owner = User.objects.create(username=secrets.token_hex(8), is_staff=True, is_superuser=True)
    scenario, found = Scenario.objects.get(slug="job-offer").freeze(), []
    for _ in range(count):
        agent, guest = Agent(name=secrets.token_hex(8), owner=owner), Guest.objects.create()
        token, partner = (
            agent.renew_token(),
            PartnerSpec(name="Outside", strategy=OUTSIDE, agent=agent.freeze()),
        )
        setup = SessionSetup(scenario=scenario, seats=(SeatSetup(), SeatSetup(partner=partner)), seed=0)
        desk = start_session(setup, {0: guest}, Ownership(owner.pk, "benchmark")).get_absolute_url()
        found.append((token, desk, f"{COOKIE}={cookie_value(guest)}"))
    return found


def connections(site: Site) -> int:
    """The web process's, to its database."""
    web = site.processes["web"]
    if site.is_embedded:
        return sum(file.path.endswith(".sqlite3") for file in web.open_files())
    port = httpx.URL(os.environ["DATABASE_URL"]).port or 5432
    return sum(bool(each.raddr) and each.raddr.port == port for each in web.net_connections())


async def measure(site: Site, agents: list[tuple[str, str, str]], turns: int) -> dict[str, Any]:
    def client(**headers: str) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            base_url=site.url, headers=headers, timeout=120, trust_env=False, verify=False
        )

    async def await_turn(token: str) -> float:
        async with client(Authorization=f"Bearer {token}") as agent:
            while (
                not (await agent.get(f"/api/v1/turns?wait={WAIT_SECONDS}"))
                .raise_for_status()
                .json()["sessions"]
            ):
                pass
            return time.perf_counter()

    waiting = []
    for token, _desk, _cookie in agents:
        waiting.append(asyncio.create_task(await_turn(token)))
        await asyncio.sleep(0.05)
    await asyncio.sleep(2)
    held = {"threads": site.processes["web"].num_threads(), "database_connections": connections(site)}
    latencies, csrf = [], secrets.token_hex(16)
    for (_token, desk, cookie), turn in zip(agents[:turns], waiting, strict=False):
        async with client(**{"Cookie": f"{cookie}; csrftoken={csrf}", "X-CSRFToken": csrf}) as person:
            offer = (await person.get(f"{desk}state/")).json()["state"]["draft"]["offer"]
            started = time.perf_counter()
            (
                await person.post(f"{desk}move/", json={"seen": 0, "kind": "offer", "offer": offer})
            ).raise_for_status()
            latencies.append((await turn - started) * 1000)
    for task in waiting:
        task.cancel()
    times = {"median_ms": round(median(latencies), 1), "slowest_ms": round(max(latencies), 1)}
    return {
        "agents": len(agents),
        **held,
        "turns": len(latencies),
        **times,
        "load1": round(os.getloadavg()[0], 2),
    }


def fuzz(site: Site, agent_token: str) -> int:
    from negotiation.models import Agent
    from parley.people.models import ReadToken

    owner = Agent.objects.latest("pk").owner
    # One for each run, or the later ones would meet only the rate limit.
    readers = [ReadToken(owner=owner, name="Fuzz").renew_token() for _ in range(2)]
    program = str(Path(sys.executable).with_name("schemathesis"))
    failures = 0
    for tag, tokens in (("Agents", [agent_token] * 2), ("Researchers", readers)):
        headers = {"Authorization": f"Bearer {agent_token}"}
        started = httpx.post(
            f"{site.url}/api/v1/sessions", json={"scenario": "job-offer"}, headers=headers, trust_env=False
        )
        # Made-up ids would reach only the 404, and a wait would only take time.
        known = {
            "path.id": started.json().get("id", ""),
            "path.slug": "demo",
            "path.name": "sessions",
            "query.wait": 0,
        }
        for fixed, token in zip(({"query.wait": 0}, known), tokens, strict=True):
            Path("schemathesis.toml").write_text(
                "[parameters]\n" + "".join(f'"{k}" = {json.dumps(v)}\n' for k, v in fixed.items())
            )
            options = ["--include-tag", tag, "--checks", CHECKS, "--seed", "1", "--max-examples", "60"]
            command = [
                program,
                "run",
                f"{site.url}/api/v1/openapi.json",
                "-H",
                f"Authorization: Bearer {token}",
                *options,
            ]
            failures += subprocess.run(command, check=False).returncode
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("agents", type=int, nargs="?", default=200)
    parser.add_argument("turns", type=int, nargs="?", default=100)
    parser.add_argument("--fuzz", action="store_true")
    options = parser.parse_args()
    with Site() as site:
        site.set_up_django()
        agents = add_agents(1 if options.fuzz else options.agents)
        site.start()
        if options.fuzz:
            return fuzz(site, agents[0][0])
        print(json.dumps(asyncio.run(measure(site, agents, options.turns))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
