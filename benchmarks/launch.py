"""Start a Parley on loopback, send people through a whole study, and print one line of JSON.

    python benchmarks/launch.py PEOPLE ARRIVAL_SECONDS [--places N] [--rooms | --first-answer]

It is embedded, unless DATABASE_URL and REDIS_URL are set. Give it a database and a Redis database of its own.
"""

import argparse
import asyncio
import json
import os
import sys
import time
from collections import Counter
from contextlib import suppress
from typing import Any

import httpx
from launch_person import Launch, Participant
from load_site import ROOT, Site

CALL_SECONDS, DASHBOARD_SECONDS, WARM_UP_PEOPLE = 10, 3, 12
# A page gives up on a move after this long.
MOVE_MS = 10_000
ADVICE = "Hold out for the days at home, and give a little on the start date in return. " * 4
LEVELS: dict[str, dict[str, Any]] = {
    "plain": {"n_steps": 90},
    "short": {"n_steps": 80},
    "charts": {"view": "full"},
    "talk": {"protocol": "free_talk"},
    "helped": {"assistant": "helper"},
}
ROOM_STEPS = [
    {"name": "lobby", "kind": "lobby", "title": "Lobby", "options": {"size": 4}},
    {
        "name": "room",
        "kind": "room",
        "title": "Room",
        "options": {"design_name": "Room", "room": {"scenario": "shared_order_system"}},
    },
]


def publish_study(slug: str, places: int, owner: Any, options: argparse.Namespace) -> Any:
    from studies.actions.copying import import_study
    from studies.actions.publishing import publish

    def survey(name: str) -> dict[str, Any]:
        items = [{"name": name, "kind": "text", "text": "Well?"}]
        return {"name": name, "kind": "survey", "title": "Questions", "items": items}

    names = ["plain", "short"] if options.first_answer else LEVELS
    factor = {"name": "way", "levels": [{"name": name, "changes": LEVELS[name]} for name in names]}
    a_round = {"name": "round", "kind": "rounds", "title": "Round", "options": {"rounds": 1}}
    document = {
        "format_version": 1,
        "running": {"slug": slug, "capacity": places},
        "title": "Launch",
        "defaults": {"scenario": "job-offer", "n_steps": 100, "partner": "firm", "assistant_starts_on": True},
        "factors": [] if options.rooms else [factor],
        "steps": [
            {"name": "consent", "kind": "consent", "title": "Consent", "text": "May we?"},
            survey("before"),
            *(ROOM_STEPS if options.rooms else [a_round]),
            survey("after"),
        ],
        "materials": {
            "partner": {"firm": {"name": "Boulware", "strategy": "Boulware"}},
            "assistant": {"helper": {"name": "Helper", "model": "Fake"}},
        },
    }
    study = import_study(json.dumps(document).encode(), "launch.yaml", owner)
    publish(study, owner)
    return study


async def crowd(site: Site, slug: str, people: int, seconds: float, launch: Launch) -> None:
    async def arrive(number: int) -> None:
        await asyncio.sleep(seconds * number / people)
        await Participant(site.url, number, launch).take_part(f"/study/{slug}/")

    await asyncio.gather(*map(arrive, range(people)))


async def measure(site: Site, options: argparse.Namespace, dashboard: str, cookie: str) -> dict[str, Any]:
    async def watch() -> None:
        async with httpx.AsyncClient(cookies={"sessionid": cookie}, timeout=120, trust_env=False) as http:
            while (await http.get(site.url + dashboard)).raise_for_status():
                await asyncio.sleep(DASHBOARD_SECONDS)

    await crowd(site, "warm-up", WARM_UP_PEOPLE, 3, Launch(1, 0))
    launch = Launch(1, 0, True) if options.first_answer else Launch(options.moves, options.pause)
    launch.at_the_lobby = asyncio.Barrier(options.people)
    own_before = time.process_time()
    watching, before, started = asyncio.create_task(watch()), site.cpu_seconds(), time.monotonic()
    await crowd(site, "launch", options.people, options.seconds, launch)
    watching.cancel()
    with suppress(asyncio.CancelledError):
        await watching
    after = site.cpu_seconds()
    return {
        "stack": "embedded" if site.is_embedded else "production",
        "seconds": round(time.monotonic() - started),
        "endings": launch.endings,
        **{f"{name}_ms": spread(values) for name, values in launch.milliseconds.items()},
        "moves_timed_out": sum(answer > MOVE_MS for answer in launch.milliseconds["answers"]),
        "cpu_ms_a_person": {
            name: round((after[name] - before[name]) * 1000 / options.people) for name in after
        },
        "generator_cpu_ms_a_person": round((time.process_time() - own_before) * 1000 / options.people),
        "load1": round(os.getloadavg()[0], 2),
    }


def spread(values: list[float]) -> dict[str, int]:
    shares = {"p50": 0.5, "p95": 0.95, "max": 1}
    return {name: round(sorted(values)[int(share * (len(values) - 1))]) for name, share in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("people", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--places", type=int, help="how many the study takes (all)")
    parser.add_argument("--moves", type=int, default=4, help="offers that each person makes (4)")
    parser.add_argument("--pause", type=float, default=30, help="mean seconds between them (30)")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--rooms", action="store_true", help="a lobby and rooms of four, and no round")
    kinds.add_argument("--first-answer", action="store_true", help="each leaves at the first answer")
    options = parser.parse_args()
    sys.path.insert(0, str(ROOT))
    from tests.fake_provider import Answer, FakeProvider

    with Site() as site, FakeProvider() as provider:
        site.set_up_django()
        from django.contrib.auth.models import User
        from django.test import Client
        from django.urls import reverse

        from parley.llm.models import LanguageModel

        provider.script(Answer(ADVICE, pace=CALL_SECONDS / len(ADVICE.split())))
        LanguageModel.objects.create(name="Fake", model="gpt-4o-mini", api_base=provider.api_base())
        owner = User.objects.create(username="researcher", is_staff=True, is_superuser=True)
        (browser := Client()).force_login(owner)
        publish_study("warm-up", WARM_UP_PEOPLE, owner, options)
        study = publish_study("launch", options.places or options.people, owner, options)
        site.start()
        dashboard = reverse("admin:study_dashboard", args=[study.pk])
        report = asyncio.run(measure(site, options, dashboard, browser.cookies["sessionid"].value))
        cells = Counter(cell.get("way") for cell in study.participants.values_list("cell", flat=True))
        print(json.dumps(report | {"cells": cells}))


if __name__ == "__main__":
    main()
