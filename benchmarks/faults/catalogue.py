"""The faults. Each returns when its cause is gone, and leaves the recovery to Parley."""

import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from benchmarks.faults.stack import WEBS, WORKERS, wait_until
from benchmarks.faults.world import MODEL_TIMEOUT, World
from studies.prolific.fake.api import Answer

Fault = Callable[[World], None]

DOWN_SECONDS = 2
# Longer than a job's lease, so that a paused worker wakes to find its jobs taken over.
PAUSE_SECONDS = 8
PAYMENT_SECONDS = 120


class NotInjected(Exception):
    """A fault that met nothing to break must not count as survived."""


def kill(*names: str, seconds: float = DOWN_SECONDS) -> Fault:
    def fault(world: World) -> None:
        for name in names:
            world.stack.processes[name].kill()
        time.sleep(seconds)
        world.stack.start(*names)

    return fault


def pause(name: str) -> Fault:
    def fault(world: World) -> None:
        world.stack.processes[name].send(signal.SIGSTOP)
        time.sleep(PAUSE_SECONDS)
        world.stack.processes[name].send(signal.SIGCONT)

    return fault


def restart(world: World) -> None:
    names = (*WEBS, *WORKERS, "beat")
    for name in names:
        world.stack.processes[name].stop()
    world.stack.start(*names)


def flush_redis(world: World) -> None:
    with world.stack.redis() as client:
        for _ in range(40):
            client.flushall()
            time.sleep(0.05)


def drop_sockets(world: World) -> None:
    for _ in range(4):
        for bot in list(world.bots):
            bot.lose_connection()
        time.sleep(0.5)


def upset_model(status: int, delay: float) -> Fault:
    def fault(world: World) -> None:
        usual, calls = (world.model_status, world.model_delay), len(world.provider.requests)
        world.model_status, world.model_delay = status, delay
        was_called = wait_until(lambda: len(world.provider.requests) > calls + 3, 60)
        world.model_status, world.model_delay = usual
        if not was_called:
            raise NotInjected("nobody called the model")

    return fault


def prolific_is_down(world: World) -> None:
    usual, calls = world.prolific.interfere, len(world.prolific.requests)
    world.prolific.interfere = lambda request, carry_out: Answer(503, "Down for maintenance")
    was_called = wait_until(lambda: len(world.prolific.requests) > calls + 1, 90)
    world.prolific.interfere = usual
    if not was_called:
        raise NotInjected("nobody called Prolific")


def after_paying(answer: Answer | None, *victims: str) -> Fault:
    """Prolific pays a bonus. Then the victims die, and it gives this answer, or with None hangs up."""

    def fault(world: World) -> None:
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
        wait_until(lambda: has_paid.wait(15 if world.pay(at_most=1) else 1), PAYMENT_SECONDS)
        world.prolific.interfere = usual
        if not has_paid.is_set():
            raise NotInjected("no bonus was sent")
        world.stack.start(*victims)

    return fault


SHORT: dict[str, Fault] = {
    "kill web1": kill("web1"),
    "pause worker1": pause("worker1"),
    "kill postgres": kill("postgres"),
    "kill redis": kill("redis"),
    "flush redis": flush_redis,
    "drop every socket": drop_sockets,
    "the model answers 500": upset_model(500, 0),
    "kill both workers as Prolific pays": after_paying(None, *WORKERS),
}
ALL: dict[str, Fault] = {
    **SHORT,
    **{f"kill {name}": kill(name) for name in ("web2", *WORKERS, "beat")},
    **{f"pause {name}": pause(name) for name in (*WEBS, "worker2", "beat", "postgres", "redis")},
    # Longer than a request waits for a connection.
    "postgres is down for 35 s": kill("postgres", seconds=35),
    "kill both web processes": kill(*WEBS),
    "kill everything": kill("postgres", "redis", *WEBS, *WORKERS, "beat"),
    "restart Parley in good order": restart,
    "the model hangs": upset_model(200, MODEL_TIMEOUT + 2),
    "Prolific is down": prolific_is_down,
    "Prolific pays, and hangs up": after_paying(None),
    "Prolific pays, and answers 500": after_paying(Answer(500, "Server error")),
}
