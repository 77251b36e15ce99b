"""Injecting the faults in turn, letting everyone finish, and auditing."""

import time
from random import Random
from statistics import median
from typing import Any

from django.core.management import call_command
from django.db import connection

from benchmarks.faults import audit
from benchmarks.faults.catalogue import Fault, NotInjected
from benchmarks.faults.stack import WEBS, WORKERS, wait_until
from benchmarks.faults.world import World
from parley.llm.models import LLMCall
from studies.prolific.actions.following import poll

# A fault counts as survived when this many offers, sent after its end, have been answered.
EXCHANGES = 4
SHOWN_OF_EACH = 10


def run(world: World, faults: dict[str, Fault], bots: int, patience: float) -> dict[str, Any]:
    call_command("migrate", verbosity=0)
    world.open_study()
    # PostgreSQL is about to be killed.
    connection.close()
    world.stack.start(*WEBS, *WORKERS, "beat")
    world.send_bots(bots)
    if not wait_until(lambda: world.crashes or (world.billed and _recovers(world, 0, 0)), 180):
        world.crashes.append("the study did not get going")
    rng = Random(world.seed)
    # Those that need a finisher's bonus come last, when there is one.
    order = sorted(rng.sample(list(faults), len(faults)), key=lambda name: "pays" in name)
    recoveries: dict[str, float] = {}
    for name in order:
        time.sleep(rng.uniform(0, 1))
        try:
            faults[name](world)
        except NotInjected as reason:
            world.crashes.append(f'"{name}" was not injected: {reason}')
            break
        ended = time.monotonic()
        if not _recovers(world, ended, patience):
            world.crashes.append(f'nothing moved for {patience:g} s after "{name}"')
            world.dismissed.set()
            break
        recoveries[name] = round(time.monotonic() - ended, 1)
        print(f"{len(recoveries):>2}  {name:<40} going again after {recoveries[name]:>4} s", flush=True)
    _finish(world, patience)
    report = _report(world, recoveries)
    if any(report["failures"].values()):
        call_command("backup", str(world.stack.folder / "site.zip"))
    return report


def _recovers(world: World, since: float, seconds: float) -> bool:
    return wait_until(lambda: world.exchanges_since(since) >= EXCHANGES, seconds)


def _finish(world: World, patience: float) -> None:
    world.recruiting_ended.set()
    wait_until(lambda: not any(thread.is_alive() for thread in world.threads), 2 * patience)
    world.dismissed.set()
    for thread in world.threads:
        thread.join(30)
    # The researcher presses "Refresh", which verifies those who came while Prolific was down.
    poll(world.recruitment)
    wait_until(lambda: not audit.unfinished_jobs() and not world.pay(), patience)


def _report(world: World, recoveries: dict[str, float]) -> dict[str, Any]:
    failures = {}
    for check in audit.CHECKS:
        found = list(dict.fromkeys(check(world)))
        failures[check.__name__] = len(found)
        print(f"{'FAILED' if found else 'passed'}  {check.__doc__}")
        for failure in found[:SHOWN_OF_EACH]:
            print(f"        {failure}", flush=True)
    told = [bot.told for bot in world.bots]
    waits = [shown - sent for each in told for sent, shown in each.exchanges]
    return {
        "faults_survived": len(recoveries),
        "participants": len(told),
        "moves_acknowledged": sum(len(each.moves_acknowledged) for each in told),
        "model_calls": len(world.provider.requests),
        "calls_over_budget": LLMCall.objects.filter(status=LLMCall.Status.OVER_BUDGET).count(),
        "bonuses_paid": sum(len(each.bonus_payments) for each in world.submissions.values()),
        "slowest_recovery_s": max(recoveries.values(), default=None),
        "median_wait_s": round(median(waits or [0]), 2),
        "longest_wait_s": round(max(waits, default=0), 1),
        "failures": failures,
    }
