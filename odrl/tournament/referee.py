"""Runs encounters in a process of their own, so that an agent that hangs or dies stops nothing."""

import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import BaseModel

from odrl.checking import Reading
from odrl.tournament import TournamentError
from odrl.tournament.config import Agent, Conditions

SIDES = {"assigner": "provider", "assignee": "consumer"}
Status = Literal["agreed", "deadline", "withdrew", "crashed", "overran"]

# Sets of labels iterate by the hash seed, and one process should keep to one core.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Match(BaseModel):
    """All that the agents' process is told. The witness is not part of it."""

    documents: dict[str, Any]
    reading: Reading
    conditions: Conditions
    seed: int
    agents: tuple[Agent, Agent]


class Ending(BaseModel):
    status: Status
    turns: int = 0
    agreement: tuple[int, ...] | None = None
    culprit: str = ""
    """The side that withdrew, crashed or overran."""
    detail: str = ""


class Referee:
    def __init__(self, time_limit: float) -> None:
        self.time_limit = time_limit
        self._cpu_seconds: list[float] = []
        self._process: subprocess.Popen[str] | None = None
        self._is_dismissed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_process()

    @property
    def cpu_seconds(self) -> float:
        """What the agents' processes have used, up to the last encounter that each of them finished."""
        return sum(self._cpu_seconds)

    def dismiss(self) -> None:
        """From any thread: abandon the encounter in hand, which is then not held against an agent."""
        self._is_dismissed = True
        if process := self._process:
            process.kill()

    def play(self, match: Match) -> Ending:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        overran = threading.Event()

        def cut_short() -> None:
            overran.set()
            process.kill()

        watchdog = threading.Timer(self.time_limit, cut_short)
        watchdog.daemon = True
        spent: Counter[str] = Counter()
        side, since = "", 0
        with suppress(BrokenPipeError):
            process.stdin.write(match.model_dump_json() + "\n")
            process.stdin.flush()
        try:
            for line in process.stdout:
                message = json.loads(line)
                if "refusal" in message:
                    raise TournamentError(message["refusal"])
                if "ending" in message:
                    watchdog.cancel()
                    if overran.is_set():
                        break
                    self._cpu_seconds[-1] = message["cpu_seconds"]
                    return Ending.model_validate(message["ending"])
                if side:
                    spent[side] += time.monotonic_ns() - since
                else:
                    watchdog.start()
                side, since = message["turn"], time.monotonic_ns()
        finally:
            watchdog.cancel()
        code = self._end_process()
        if self._is_dismissed or not side:
            raise TournamentError(
                f"The agents' process ended with code {code} before the encounter was played."
            )
        if overran.is_set():
            spent[side] += time.monotonic_ns() - since
            [(slowest, _)] = spent.most_common(1)
            return Ending(status="overran", culprit=slowest, detail=f"Past {self.time_limit:g} seconds")
        return Ending(status="crashed", culprit=side, detail=f"Its process ended with code {code}")

    def _start(self) -> "subprocess.Popen[str]":
        if self._is_dismissed:
            raise TournamentError("The run was stopped.")
        self._cpu_seconds.append(0.0)
        self._process = subprocess.Popen(
            [sys.executable, "-m", "odrl.tournament.encounter"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            encoding="utf-8",
            env=os.environ | _ENVIRONMENT | {"PYTHONUTF8": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
            # Ctrl-C is for the run, and must not look like an agent's crash. A new session would do that
            # too, but Linux shares the CPU between sessions, and would then ignore `nice`.
            process_group=0,
        )
        return self._process

    def _end_process(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(BrokenPipeError), process:
            process.kill()
        return process.wait()
