"""Running a player's step with the global random generators seeded, and with a time limit."""

import ctypes
import random
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import numpy as np

from negotiation.partners.strategies import PartnerFailed

STEP_SECONDS = 20.0

Result = TypeVar("Result")

# NegMAS draws from the global generators, so one step runs at a time in a process.
_lock = threading.Lock()


def run_seeded(seed: str, step: Callable[[], Result]) -> Result:
    """The step runs in a thread of its own, so that one that hangs cannot keep the lock."""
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
        thread = threading.Thread(target=run, name="player", daemon=True)
        thread.start()
        try:
            return result.result(STEP_SECONDS)
        except TimeoutError:
            # Left alone, an endless loop would spin, and draw from the next player's generators.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
            )
            raise PartnerFailed(f"It did not answer within {STEP_SECONDS:g} s.") from None
