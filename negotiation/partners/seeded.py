"""Running a player's step with the global random generators seeded, and with a time limit."""

import ctypes
import functools
import random
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

import numpy as np

from negotiation.strategies import PartnerFailed

STEP_SECONDS = 20.0

Result = TypeVar("Result")

# NegMAS draws from the global generators, so one step runs at a time in a process.
_lock = threading.Lock()


class _PlayerThread(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="player", daemon=True)
        self.steps: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while step := self.steps.get():
            step()

    def abandon(self) -> None:
        self.steps.put(None)
        # Left alone, an endless loop would spin, and draw from the next player's generators.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(self.ident or 0), ctypes.py_object(SystemExit)
        )


_player_thread = functools.cache(_PlayerThread)


def run_seeded(seed: str, step: Callable[[], Result]) -> Result:
    """The step runs in another thread, so that one that hangs cannot keep the lock."""
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(step())
        except BaseException as error:
            cause = str(error) if isinstance(error, PartnerFailed) else f"It raised {error!r}."
            result.set_exception(PartnerFailed(cause))

    with _lock:
        random.seed(seed)
        np.random.seed(zlib.crc32(seed.encode()))
        _player_thread().steps.put(run)
        try:
            return result.result(STEP_SECONDS)
        except TimeoutError:
            _player_thread().abandon()
            _player_thread.cache_clear()
            raise PartnerFailed(f"It did not answer within {STEP_SECONDS:g} s.") from None
