"""Start a Parley on loopback, have people negotiate with Boulware, and print one line of JSON.

    python benchmarks/load.py PARTICIPANTS MOVES_EACH MEAN_PAUSE_SECONDS

It is embedded, unless DATABASE_URL and REDIS_URL are set. Give it a database and a Redis database of its own:
it adds rows, and changes the default assistant. docs/operating/performance.md says what an exchange includes.
"""

import argparse
import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable, Iterable
from contextlib import ExitStack
from typing import Any

from load_person import Person
from load_site import ROOT, Site

WARM_UP_PEOPLE, WARM_UP_EXCHANGES = 10, 5
ARRIVING_AT_ONCE = 4
CALL_SECONDS = 10
LONGEST_RUN_SECONDS = 900


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("participants", type=int)
    parser.add_argument("moves_each", type=int)
    parser.add_argument("mean_pause_seconds", type=float)
    add = parser.add_argument
    add("--drafts", type=int, default=0, help="edits that are saved before each offer (0)")
    add("--after", type=int, default=1, help="exchanges that each person makes before measuring starts (1)")
    add("--history", type=int, default=0, help="finished negotiations to put in the database first (0)")
    add(
        "--assistant-calls",
        type=int,
        default=0,
        help=f"model calls of {CALL_SECONDS} s to keep in flight (0)",
    )
    options = parser.parse_args()
    if min(vars(options).values()) < 0 or not (options.participants and options.moves_each):
        parser.error("PARTICIPANTS and MOVES_EACH must be at least 1, and no number may be negative.")
    if options.after + options.moves_each > 300:
        parser.error("MOVES_EACH and --after may add up to 300. After that, Boulware starts to accept.")
    if options.assistant_calls > options.participants:
        parser.error("A person has one call in flight at most. Lower --assistant-calls.")
    return options


def start_slow_model(site: Site, stack: ExitStack) -> None:
    """Have the assistant call a fake provider on loopback, through litellm."""
    sys.path.insert(0, str(ROOT))
    from tests.fake_provider import Answer, FakeProvider

    provider = stack.enter_context(FakeProvider())
    provider.script(Answer("Hold out for the days at home.", delay=CALL_SECONDS))
    settings = site.path / "assistant.json"
    settings.write_text(json.dumps({"model": "gpt-4o-mini", "api_base": provider.api_base()}))
    site.run("manage.py", "agent", "import", str(settings))


async def exchange(person: Person, drafts: int) -> float:
    person.edit()
    for remaining in reversed(range(drafts)):
        await person.save_draft()
        if remaining:
            person.edit()
    return await person.send_offer()


async def negotiate(person: Person, exchanges: int, drafts: int, mean_pause: float = 0) -> list[float]:
    latencies = []
    for _ in range(exchanges):
        await asyncio.sleep(person.rng.uniform(0, 2 * mean_pause))
        latencies.append(await exchange(person, drafts))
    return latencies


async def a_few_at_a_time(work: Iterable[Awaitable[Any]]) -> None:
    remaining = iter(work)

    async def take_turns() -> None:
        for item in remaining:
            await item

    await asyncio.gather(*(take_turns() for _ in range(ARRIVING_AT_ONCE)))


async def warm_up(site: Site, options: argparse.Namespace) -> None:
    """Have each process import what it needs and start its threads."""
    people = [Person(site.url, -number) for number in range(1, WARM_UP_PEOPLE + 1)]
    await a_few_at_a_time(person.sit_down() for person in people)
    await asyncio.gather(*(negotiate(person, WARM_UP_EXCHANGES, options.drafts) for person in people))
    if options.assistant_calls:
        await people[0].ask_assistant()
    await asyncio.gather(*(person.leave() for person in people))


async def keep_asking(person: Person, delay: float, answered: list[float]) -> None:
    await asyncio.sleep(delay)
    while True:
        await person.ask_assistant()
        answered.append(time.perf_counter())


async def measure(site: Site, options: argparse.Namespace) -> dict[str, Any]:
    await warm_up(site, options)
    people = [Person(site.url, number) for number in range(options.participants)]
    warm_megabytes, cpu_empty = sum(site.megabytes().values()), sum(site.cpu_seconds().values())
    await a_few_at_a_time(person.sit_down() for person in people)
    arrival_cpu = sum(site.cpu_seconds().values()) - cpu_empty
    await a_few_at_a_time(negotiate(person, options.after, options.drafts) for person in people)

    answered: list[float] = []
    async with asyncio.TaskGroup() as group:
        calls = options.assistant_calls
        asking = [
            group.create_task(keep_asking(people[number], CALL_SECONDS * number / calls, answered))
            for number in range(calls)
        ]
        await asyncio.sleep(CALL_SECONDS if calls else 0)
        started, cpu_before = time.perf_counter(), site.cpu_seconds()
        by_person = await asyncio.gather(
            *(negotiate(p, options.moves_each, options.drafts, options.mean_pause_seconds) for p in people)
        )
        seconds, cpu_after = time.perf_counter() - started, site.cpu_seconds()
        for task in asking:
            task.cancel()
    megabytes = site.megabytes()
    await asyncio.gather(*(person.leave() for person in people))

    latencies = sorted(latency for latencies in by_person for latency in latencies)
    count = len(latencies)
    cpu_ms = {name: (cpu_after[name] - cpu_before[name]) * 1000 / count for name in cpu_after}
    return {
        "stack": "embedded" if site.is_embedded else "production",
        "n": len(people),
        "think": options.mean_pause_seconds,
        "moves": count,
        "per_s": round(count / seconds, 1),
        "p50": round(latencies[count // 2], 1),
        "p95": round(latencies[int(count * 0.95)], 1),
        "max": round(latencies[-1], 1),
        "whole_cpu_ms": round(sum(cpu_ms.values()), 2),
        "cpu_ms": {name: round(value, 2) for name, value in cpu_ms.items()},
        "arrival_cpu_ms": round(arrival_cpu * 1000 / len(people), 1),
        "rss_mb": {name: round(value) for name, value in megabytes.items()},
        "mb_per_person": round((sum(megabytes.values()) - warm_megabytes) / len(people), 3),
        "calls_in_flight": round(sum(at > started for at in answered) * CALL_SECONDS / seconds, 1),
        "load1": round(os.getloadavg()[0], 2),
    }


def main() -> None:
    options = read_options()
    with Site() as site, ExitStack() as stack:
        site.run("manage.py", "migrate", "--verbosity", "0")
        if options.history:
            site.run("benchmarks/load_history.py", str(options.history))
        if options.assistant_calls:
            start_slow_model(site, stack)
        site.start()
        print(json.dumps(asyncio.run(asyncio.wait_for(measure(site, options), LONGEST_RUN_SECONDS))))


if __name__ == "__main__":
    main()
