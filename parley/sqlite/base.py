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

_writer = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_writer = False
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        if not self.is_writer and sql.startswith(WRITES):
            self.is_writer = _writer.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
            if not self.is_writer:
                raise OperationalError("database is locked")
        try:
            return execute(sql, *args)
        finally:
            self._pass_turn()

    def _pass_turn(self) -> None:
        if self.is_writer and not (self.connection and self.connection.in_transaction):
            self.is_writer = False
            _writer.release()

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
            if self.is_writer:
                self.is_writer = False
                _writer.release()
