"""Runs a tournament on this machine's cores, and saves the results after each scenario."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from filelock import FileLock, Timeout

from odrl.tournament import TournamentError
from odrl.tournament.config import Config
from odrl.tournament.corpora import Corpus
from odrl.tournament.grading import play_scenario
from odrl.tournament.referee import Referee
from odrl.tournament.results import Key, Row, read_rows, write_rows


class Run(NamedTuple):
    rows: list[Row]
    resumed: int
    """How many of the rows were there already."""
    discarded: list[Path]
    """Scenario folders that could not be certified."""
    cpu_seconds: float


def run_tournament(
    config: Config,
    scenarios: list[tuple[Corpus, int]],
    file_for: Callable[[Corpus], Path],
    workers: int | None = None,
    on_encounter: Callable[[], None] = lambda: None,
) -> Run:
    """Plays each encounter that its file does not hold yet."""
    started = time.process_time()
    referees = [Referee(config.time_limit) for _ in range(workers or _cores())]
    idle: SimpleQueue[Referee] = SimpleQueue()
    rows: list[Row] = []
    discarded = []
    with ExitStack() as stack:
        files = {path: _open(path, stack) for path in {file_for(corpus) for corpus, _ in scenarios}}
        before = {key: row for held in files.values() for key, row in held.items()}

        def play(corpus: Corpus, index: int) -> list[Row]:
            referee, played = idle.get(), []
            try:
                for row in play_scenario(config, corpus, index, referee, before):
                    played.append(row)
                    on_encounter()
            finally:
                idle.put(referee)
            return played

        for referee in referees:
            idle.put(stack.enter_context(referee))
        pool = stack.enter_context(ThreadPoolExecutor(len(referees)))
        for referee in referees:
            stack.callback(referee.dismiss)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        tasks = {pool.submit(play, *scenario): scenario for scenario in scenarios}
        for task in as_completed(tasks):
            (corpus, index), played = tasks[task], task.result()
            rows += played
            path = file_for(corpus)
            if not played:
                discarded.append(corpus.folders[index])
            elif any(row.key not in before for row in played):
                files[path] |= {row.key: row for row in played}
                write_rows(path, files[path].values())
    cpu_seconds = time.process_time() - started + sum(referee.cpu_seconds for referee in referees)
    return Run(rows, sum(row.key in before for row in rows), sorted(discarded), cpu_seconds)


def _open(path: Path, stack: ExitStack) -> dict[Key, Row]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        stack.enter_context(FileLock(path.with_name(f".{path.name}.lock"), timeout=0))
    except Timeout:
        raise TournamentError(f"{path}: another run is writing it. Give each run its own --out.") from None
    return {row.key: row for row in read_rows(path)} if path.exists() else {}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
