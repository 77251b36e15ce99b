"""Django's PostgreSQL backend, with a pool that recovers at once when the database has restarted."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError
from psycopg_pool import PoolTimeout

WAITS_WHILE_BUSY = 6


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """In place of CONN_HEALTH_CHECKS, which sleeps 1, 2, 4, 8… seconds after each dead connection."""
        connection = self._from_pool(conn_params)
        if pool := self.pool:
            try:
                # Cheaper than a query. A server that has hung up left its reason, and then the end.
                connection.pgconn.consume_input()
                connection.pgconn.consume_input()
            except OperationalError:
                connection.close()
                pool.putconn(connection)
                pool.check()
                return super().get_new_connection(conn_params)
        return connection

    def _from_pool(self, conn_params: dict[str, Any]) -> Any:
        """Wait long for a pool that is busy, and briefly for a database that is down."""
        for _ in range(WAITS_WHILE_BUSY - 1):
            errors = self._failed_connections()
            try:
                return super().get_new_connection(conn_params)
            except PoolTimeout:
                if self._failed_connections() != errors:
                    raise
        return super().get_new_connection(conn_params)

    def _failed_connections(self) -> int:
        return self.pool.get_stats().get("connections_errors", 0) if self.pool else 0

    def binding_cursor(self) -> Any:
        """For `parley.statements`, whose few statements the server binds and keeps prepared."""
        self.ensure_connection()
        with self.wrap_database_errors:
            return self._prepare_cursor(base.ServerBindingCursor(self.connection))  # type: ignore[attr-defined, call-arg]
