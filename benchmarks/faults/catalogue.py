"""The faults. Each returns when its cause is gone, and leaves the recovery to Parley."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from django.db import DatabaseError, connection

from benchmarks.faults.line import DOUBLED, LOST_ANSWER, LOST_REQUEST
from benchmarks.faults.stack import WEBS, WORKERS, wait_until
from benchmarks.faults.world import MODEL_TIMEOUT, World
from parley.jobs.actions import publish
from parley.jobs.models import Job
from studies.prolific.fake.api import Answer

DOWN_SECONDS = 2
# Longer than a job's lease, so that a paused worker wakes to find its jobs taken over.
PAUSE_SECONDS = 8
PATIENCE_SECONDS = 120
MESSAGES = 8
PARLEY = (*WEBS, *WORKERS, "beat")


@dataclass(frozen=True)
class Fault:
    inject: Callable[[World], None]
    # Faults that touch nothing in common may come at once.
    touches: tuple[str, ...]
    # How often a draw takes it. Those that stop everything for long are rare, or little else would happen.
    weight: int = 6


class NotInjected(Exception):
    """A fault that met nothing to break must not count as survived."""


def require(condition: Callable[[], Any], otherwise: str) -> None:
    if not wait_until(condition, PATIENCE_SECONDS):
        raise NotInjected(otherwise)


def kill(*names: str, seconds: float = DOWN_SECONDS, weight: int = 6) -> Fault:
    def inject(world: World) -> None:
        for name in names:
            world.stack.processes[name].kill()
        time.sleep(seconds)
        world.stack.start(*names)

    return Fault(inject, names, weight)


def pause(name: str) -> Fault:
    def inject(world: World) -> None:
        world.stack.processes[name].send(signal.SIGSTOP)
        time.sleep(PAUSE_SECONDS)
        world.stack.processes[name].send(signal.SIGCONT)

    return Fault(inject, (name,))


def restart(world: World) -> None:
    for name in PARLEY:
        world.stack.processes[name].stop()
    world.stack.start(*PARLEY)


def fill_disk(world: World) -> None:
    """PostgreSQL gives up when it cannot write its log, and the operator starts it again."""
    postgres = world.stack.processes["postgres"]
    postgres.forbid_writing()
    require(lambda: not postgres.is_running, "PostgreSQL went on writing")
    world.stack.start("postgres")


def flush_redis(world: World) -> None:
    with world.stack.redis() as client:
        for _ in range(40):
            client.flushall()
            time.sleep(0.05)


def double_jobs(world: World) -> None:
    """The newest jobs are sent to the workers again and again, whether they wait, run or are done."""
    sent: list[Any] = []

    def send_again() -> bool:
        with suppress(DatabaseError):
            publish(jobs := list(Job.objects.order_by("-pk").values_list("key", "queue")[:5]))
            sent.append(jobs)
        connection.close()
        return len(sent) >= 2 * MESSAGES

    require(send_again, "no job could be read")


def lose_pushes(world: World) -> None:
    with world.stack.redis() as client:
        for _ in range(MESSAGES):
            client.client_kill_filter(_type="pubsub")
            time.sleep(0.25)


def double_pushes(world: World) -> None:
    with world.stack.redis() as client, client.pubsub(ignore_subscribe_messages=True) as listener:
        listener.psubscribe("parley*")
        doubled = set()

        def echo() -> bool:
            while push := listener.get_message():
                if push["data"] not in doubled:
                    doubled.add(push["data"])
                    client.publish(push["channel"], push["data"])
            return len(doubled) >= MESSAGES

        require(echo, "nothing was pushed")


def drop_sockets(world: World) -> None:
    for _ in range(4):
        for bot in list(world.bots):
            bot.lose_connection()
        time.sleep(0.5)


def upset_line(trouble: str) -> Fault:
    def inject(world: World) -> None:
        line, enough = world.line, world.line.troubled + 3 * MESSAGES
        line.trouble = trouble
        require(lambda: line.troubled >= enough, "nobody sent a request")
        line.trouble = ""

    return Fault(inject, ("line",), 12)


def upset_model(status: int, delay: float) -> Fault:
    def inject(world: World) -> None:
        usual, calls = (world.model_status, world.model_delay), len(world.provider.requests)
        world.model_status, world.model_delay = status, delay
        require(lambda: len(world.provider.requests) > calls + 1, "nobody called the model")
        world.model_status, world.model_delay = usual

    return Fault(inject, ("model",))


def prolific_is_down(world: World) -> None:
    usual, calls = world.prolific.interfere, len(world.prolific.requests)
    world.prolific.interfere = lambda request, carry_out: Answer(503, "Down for maintenance")
    require(lambda: len(world.prolific.requests) > calls, "nobody called Prolific")
    world.prolific.interfere = usual


def after_paying(answer: Answer | None, *victims: str) -> Fault:
    """Prolific pays a bonus. Then the victims die, and it gives this answer, or with None hangs up."""

    def inject(world: World) -> None:
        usual, has_paid = world.prolific.interfere, threading.Event()

        def interfere(request: Any, carry_out: Callable[[], Answer]) -> Answer | None:
            if has_paid.is_set() or not request.path.endswith("/pay/"):
                return carry_out()
            carry_out()
            for name in victims:
                world.stack.processes[name].kill()
            has_paid.set()
            return answer

        world.prolific.interfere = interfere
        require(lambda: has_paid.wait(15 if world.pay(at_most=1) else 1), "no bonus was sent")
        world.prolific.interfere = usual
        world.stack.start(*victims)

    return Fault(inject, ("prolific", *victims), 2 if victims else 4)


ALL: dict[str, Fault] = {
    **{f"kill {name}": kill(name, weight=3) for name in PARLEY},
    **{f"kill {name}": kill(name) for name in ("postgres", "redis")},
    **{f"pause {name}": pause(name) for name in (*PARLEY, "postgres", "redis")},
    # Longer than a request waits for a connection.
    "postgres is down for 35 s": kill("postgres", seconds=35, weight=1),
    "kill both web processes": kill(*WEBS, weight=1),
    "kill everything": kill("postgres", "redis", *PARLEY, weight=1),
    "restart Parley in good order": Fault(restart, PARLEY, 1),
    "the disk is full": Fault(fill_disk, ("postgres",)),
    "flush redis": Fault(flush_redis, ("redis",)),
    "double the jobs": Fault(double_jobs, ("redis",)),
    "lose the pushes": Fault(lose_pushes, ("redis",)),
    "double the pushes": Fault(double_pushes, ("redis",)),
    "drop every socket": Fault(drop_sockets, ("sockets",), 12),
    "lose requests": upset_line(LOST_REQUEST),
    "lose answers": upset_line(LOST_ANSWER),
    "double requests": upset_line(DOUBLED),
    "the model answers 500": upset_model(500, 0),
    "the model hangs": upset_model(200, MODEL_TIMEOUT + 2),
    "Prolific is down": Fault(prolific_is_down, ("prolific",), 4),
    "Prolific pays, and hangs up": after_paying(None),
    "Prolific pays, and answers 500": after_paying(Answer(500, "Server error")),
    "kill both workers as Prolific pays": after_paying(None, *WORKERS),
}
SHORT = [
    ["kill web1", "double requests", "flush redis"],
    ["pause worker1", "lose answers", "the model answers 500"],
    ["kill postgres", "kill redis", "drop every socket"],
    ["the disk is full", "double the pushes"],
    ["kill both workers as Prolific pays"],
]


def drawn(count: int, seed: int, at_once: int) -> Iterator[list[str]]:
    """Waves of faults that come together. A smaller count gives the start of the same waves."""
    rng = Random(seed)
    while count > 0:
        wave: list[str] = []
        size = rng.randint(1, at_once)
        while len(wave) < size:
            taken = {part for name in wave for part in ALL[name].touches}
            free = [name for name, fault in ALL.items() if taken.isdisjoint(fault.touches)]
            if not free:
                break
            wave += rng.choices(free, [ALL[name].weight for name in free])
        yield wave[:count]
        count -= len(wave)
