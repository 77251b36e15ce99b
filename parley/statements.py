"""One-table statements whose SQL is built once, for the path that every move takes.

The ORM compiles each query afresh, which took half of a move's CPU. Everywhere else, use the ORM.
Names and values go through the models' own fields. No model signal is sent, and no manager is asked.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django.apps import apps
from django.core import checks
from django.core.exceptions import ObjectDoesNotExist
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

# The only models that these statements take. Each is checked at start-up.
MODELS = {
    *("jobs.Job", "events.Stream", "events.Event", "support_agent.Assistant", "support_agent.Advice"),
    *("negotiation.Session", "negotiation.Seat", "negotiation.Move", "negotiation.Activity"),
}
Row = TypeVar("Row", bound=Model)
# The names in a WHERE clause, each with whether it must be NULL.
Shape = tuple[tuple[str, bool], ...]


def select(model: type[Row], *, for_update: bool = False, **where: Any) -> list[Row]:
    """The rows whose fields equal `where`, in no order."""
    database = connections[DEFAULT_DB_ALIAS]
    assert database.in_atomic_block or not for_update, "A lock outside a transaction holds nothing."
    with _cursor(database) as cursor:
        cursor.execute(_select_sql(model, _shape(where), for_update), _compared(model, where, database))
        found = [list(values) for values in cursor.fetchall()]
    for values in found:
        for index, convert, column in _converters(model):
            values[index] = convert(values[index], column, database)
    names = [field.attname for field in model._meta.concrete_fields]
    return [model.from_db(DEFAULT_DB_ALIAS, names, values) for values in found]


def first(model: type[Row], *, for_update: bool = False, **where: Any) -> Row | None:
    return next(iter(select(model, for_update=for_update, **where)), None)


def insert(row: Model, *, unless_present: bool = False) -> None:
    """For a model with an automatic key, which `row` gets unless a conflict may be ignored."""
    database, model = connections[DEFAULT_DB_ALIAS], type(row)
    values = [field.get_db_prep_save(field.pre_save(row, True), database) for field in _inserted(model)]
    with _cursor(database) as cursor:
        cursor.execute(_insert_sql(model, unless_present), values)
        if not unless_present:
            row.pk = cursor.lastrowid if database.vendor == "sqlite" else cursor.fetchone()[0]
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(model: type[Model], where: Mapping[str, Any], **changes: Any) -> int:
    """Returns how many rows matched."""
    database = connections[DEFAULT_DB_ALIAS]
    if any(hasattr(value, "resolve_expression") for value in changes.values()):
        raise TypeError("These statements take plain values. For an expression such as F(), use the ORM.")
    values = [_field(model, name).get_db_prep_save(value, database) for name, value in changes.items()]
    with _cursor(database) as cursor:
        sql = _update_sql(model, tuple(changes), _shape(where))
        cursor.execute(sql, values + _compared(model, where, database))
        return cursor.rowcount


def save(row: Model, *names: str) -> None:
    """Like `row.save(update_fields=names)`."""
    if not update(type(row), {"pk": row.pk}, **{name: getattr(row, name) for name in names}):
        raise ObjectDoesNotExist(f"The {row._meta.verbose_name} {row.pk} is gone.")


@checks.register(checks.Tags.models)
def check_models(**_: Any) -> list[checks.Error]:
    hint = f"Remove that, or take the model off {__name__} and use the ORM."
    return [
        checks.Error(
            "A prebuilt statement would ignore what Django or the database computes here.", hint, field
        )
        for model in apps.get_models()
        if model._meta.label in MODELS
        for field in model._meta.concrete_fields
        if getattr(field, "auto_now", False)
        or field.has_db_default()
        or field.generated
        or field.model is not model
    ]


def _cursor(database: Any) -> Any:
    return database.cursor() if database.vendor == "sqlite" else database.binding_cursor()


def _shape(where: Mapping[str, Any]) -> Shape:
    return tuple((name, value is None) for name, value in where.items())


def _compared(model: type[Model], where: Mapping[str, Any], database: Any) -> list[Any]:
    given = ((_field(model, name), value) for name, value in where.items() if value is not None)
    return [field.get_db_prep_value(value, database) for field, value in given]


@functools.cache
def _field(model: type[Model], name: str) -> Field:
    assert model._meta.label in MODELS, f"Use the ORM for {model._meta.label}."
    field = model._meta.pk if name == "pk" else model._meta.get_field(name)
    assert isinstance(field, Field)
    return field


@functools.cache
def _inserted(model: type[Model]) -> list[Field]:
    return [_field(model, f.name) for f in model._meta.concrete_fields if f is not model._meta.auto_field]


@functools.cache
def _converters(model: type[Model]) -> list[tuple[int, Callable[..., Any], Any]]:
    columns = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    return [
        (index, convert, column)
        for index, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]


def _conditions(model: type[Model], shape: Shape) -> str:
    return " AND ".join(
        f'"{_field(model, name).column}" {"IS NULL" if is_null else "= %s"}' for name, is_null in shape
    )


@functools.cache
def _select_sql(model: type[Model], shape: Shape, for_update: bool) -> str:
    columns = ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields)
    # SQLite has no row locks: there a transaction holds the whole database from its start.
    lock = " FOR UPDATE" if for_update and connection.features.has_select_for_update else ""
    return f'SELECT {columns} FROM "{model._meta.db_table}" WHERE {_conditions(model, shape)}{lock}'


@functools.cache
def _insert_sql(model: type[Model], unless_present: bool) -> str:
    columns = [f'"{field.column}"' for field in _inserted(model)]
    marks = ", ".join(["%s"] * len(columns))
    sql = f'INSERT INTO "{model._meta.db_table}" ({", ".join(columns)}) VALUES ({marks})'
    if unless_present:
        return f"{sql} ON CONFLICT DO NOTHING"
    return sql if connection.vendor == "sqlite" else f'{sql} RETURNING "{model._meta.pk.column}"'


@functools.cache
def _update_sql(model: type[Model], names: tuple[str, ...], shape: Shape) -> str:
    changes = ", ".join(f'"{_field(model, name).column}" = %s' for name in names)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {_conditions(model, shape)}'
