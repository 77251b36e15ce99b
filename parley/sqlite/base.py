"""Django's SQLite backend, in which the threads of a process queue for the one writer's place.

SQLite has no queue. A writer that finds the place taken sleeps for up to 100 ms and tries again, so among
dozens of threads, a move or the renewal of a lease could lose every time.
"""

import threading
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")

_writer, _next_to_give_way = threading.Lock(), threading.Lock()
_this_thread = threading.local()


def give_way() -> None:
    """Threads that have called this join the queue one at a time, so a move waits for one of them at most."""
    _this_thread.locks = (_next_to_give_way, _writer)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.held: list[threading.Lock] = []
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        try:
            if not self.held and sql.startswith(WRITES):
                for lock in getattr(_this_thread, "locks", (_writer,)):
                    if not lock.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
                        raise OperationalError("database is locked")
                    self.held.append(lock)
            return execute(sql, *args)
        finally:
            self._pass_turn()

    def _pass_turn(self, *, is_closed: bool = False) -> None:
        while self.held and (is_closed or not self.connection.in_transaction):
            self.held.pop().release()

    def commit(self) -> None:
        super().commit()
        self._pass_turn()

    def rollback(self) -> None:
        super().rollback()
        self._pass_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._pass_turn(is_closed=True)
