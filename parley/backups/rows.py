"""Rows as JSON that means the same on SQLite and PostgreSQL.

It goes through the models as a migration sees them, so no `save`, signal or `auto_now_add` touches a row.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

BATCH = 500
MICROSECOND = timedelta(microseconds=1)

Table = type[models.Model]


def tables_after(migrations: Iterable[tuple[str, str]]) -> list[Table]:
    """Every table that these migrations make, those of many-to-many fields included."""
    state = MigrationLoader(None, replace_migrations=False).project_state(list(migrations))
    tables = state.apps.get_models(include_auto_created=True)
    return [table for table in tables if table._meta.managed and not table._meta.proxy]


def columns_of(table: Table) -> list[str]:
    return [field.attname for field in table._meta.local_concrete_fields]


def read_rows(table: Table) -> Iterator[str]:
    # As text, a JSON column keeps its order of keys, and `null` stays apart from NULL.
    columns = [
        Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in table._meta.local_concrete_fields
    ]
    for row in table._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
        yield json.dumps(row, default=_spelled)


def write_rows(table: Table, columns: list[str], lines: Iterable[bytes]) -> int:
    by_name = {field.attname: field for field in table._meta.local_concrete_fields}
    fields = [by_name[column] for column in columns]
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    rows = ([_stored(*pair) for pair in zip(fields, json.loads(line), strict=True)] for line in lines)
    count = 0
    with connection.cursor() as cursor:
        while batch := list(islice(rows, BATCH)):
            cursor.executemany(insert, batch)
            count += len(batch)
    return count


def last_id(table: Table) -> int | None:
    """The highest id ever given out. Scopes and job keys hold ids, so that of a deleted row stays used."""
    if not isinstance(table._meta.pk, models.AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _id_column(table))
        return (cursor.fetchone() or [None])[0]


def set_last_id(table: Table, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table._meta.db_table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_id_column(table), last])


def _id_column(table: Table) -> list[Any]:
    return [connection.ops.quote_name(table._meta.db_table), table._meta.pk.column]


def _spelled(value: Any) -> str | int:
    """Django's own encoder would cut times to the millisecond."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value // MICROSECOND if isinstance(value, timedelta) else str(value)


def _stored(field: "models.Field[Any, Any]", value: Any) -> Any:
    if value is None or isinstance(field, models.JSONField):
        return value
    value = value * MICROSECOND if isinstance(field, models.DurationField) else field.to_python(value)
    return field.get_db_prep_save(value, connection)
