"""Injecting the faults wave by wave, letting everyone finish, and auditing."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from django.core.management import call_command
from django.db import DatabaseError, connection
from django.utils import timezone

from benchmarks.faults import audit
from benchmarks.faults.catalogue import ALL, NotInjected
from benchmarks.faults.stack import WEBS, WORKERS, wait_until
from benchmarks.faults.world import World
from parley.llm.models import LLMCall
from studies.lobby.models import Group
from studies.prolific.actions.following import poll

# A fault counts as survived when this many offers, sent after its end, have been answered by agents.
EXCHANGES = 2
SHOWN_OF_EACH = 10


def run(world: World, waves: list[list[str]], bots: int, patience: float) -> dict[str, Any]:
    call_command("migrate", verbosity=0)
    world.open_study()
    # PostgreSQL is about to be killed.
    connection.close()
    world.stack.start(*WEBS, *WORKERS, "beat")
    world.send_bots(bots)
    if not wait_until(lambda: world.crashes or (world.billed and _recovers(world, 0, 0)), 180):
        world.crashes.append("the study did not get going")
    survived: list[str] = []
    recoveries: list[float] = []
    for wave in waves:
        if (recovery := _survives(world, wave, patience)) is None:
            world.dismissed.set()
            break
        survived += wave
        recoveries.append(recovery)
        print(f"{len(survived):>4}  going again after {recovery:>4} s: {'; '.join(wave)}", flush=True)
    wait_until(lambda: world.dismissed.is_set() or _has_enough_to_audit(world), 2 * patience)
    _finish(world, patience)
    report = {"faults_survived": len(survived), "kinds": len(set(survived)), **_report(world, recoveries)}
    if any(report["failures"].values()):
        call_command("backup", str(world.stack.folder / "site.zip"))
    return report


def _survives(world: World, wave: list[str], patience: float) -> float | None:
    """The seconds from the wave's end until moves flowed again. None, with the cause noted, if it failed."""
    try:
        with ThreadPoolExecutor(len(wave)) as threads:
            list(threads.map(lambda name: ALL[name].inject(world), wave))
    except NotInjected as reason:
        world.crashes.append(f"not all of {wave} were injected: {reason}")
        return None
    ended = time.monotonic()
    if not _recovers(world, ended, patience):
        world.crashes.append(f"nothing moved for {patience:g} s after {wave}")
    world.crashes += [
        f"{name} exited after {wave}"
        for name, process in world.stack.processes.items()
        if not process.is_running
    ]
    return None if world.crashes else round(time.monotonic() - ended, 1)


def _recovers(world: World, since: float, seconds: float) -> bool:
    return wait_until(lambda: world.exchanges_since(since) >= EXCHANGES, seconds)


def _has_enough_to_audit(world: World) -> bool:
    """A short run may be over before a contract is begun or anybody reaches their cap."""
    try:
        over_budget = LLMCall.objects.filter(status=LLMCall.Status.OVER_BUDGET)
        return bool(world.connector.begun) and over_budget.exists()
    except DatabaseError:
        return False
    finally:
        connection.close()


def _finish(world: World, patience: float) -> None:
    world.recruiting_ended.set()
    wait_until(lambda: not any(thread.is_alive() for thread in world.threads), 2 * patience)
    world.dismissed.set()
    for thread in world.threads:
        thread.join(30)
    # The researcher presses "Refresh", which verifies those who came while Prolific was down.
    poll(world.recruitment)

    def is_settled() -> bool:
        world.ended_at = timezone.now()
        return not (audit.unfinished_jobs(world.ended_at) or world.pay() or any(audit.contracts(world)))

    wait_until(is_settled, patience)


def _report(world: World, recoveries: list[float]) -> dict[str, Any]:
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
        "participants": len(told),
        "moves_acknowledged": sum(len(each.moves_acknowledged) for each in told),
        "outside_agents_moves": len(world.agent.acknowledged),
        "groups_of_two": Group.objects.filter(people=2).count(),
        "room_lines": sum(len(each.lines_acknowledged) for each in told),
        "contracts": len(world.connector.begun),
        "model_calls": len(world.provider.requests),
        "calls_over_budget": LLMCall.objects.filter(status=LLMCall.Status.OVER_BUDGET).count(),
        "bonuses_paid": sum(len(each.bonus_payments) for each in world.submissions.values()),
        "slowest_recovery_s": max(recoveries, default=None),
        "median_wait_s": round(median(waits or [0]), 2),
        "longest_wait_s": round(max(waits, default=0), 1),
        "failures": failures,
    }
