"""The few statements on every request's path, built once and sent straight to the driver.

The ORM spends several times longer composing such a statement than the database spends running it.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState
from django.utils import timezone

Row = TypeVar("Row", bound=models.Model)

# SQLite lets one writer in, and has the others sleep in ever longer steps. A lock hands over at once.
_sqlite_writer = threading.RLock()
_SECONDS_TO_WAIT = 5
_ROWS_PER_STATEMENT = 50
_PLAIN = (models.FloatField, models.BooleanField, models.IntegerField, models.ForeignKey)


@contextmanager
def writing() -> Iterator[None]:
    """A transaction."""
    if connections[DEFAULT_DB_ALIAS].vendor != "sqlite":
        with transaction.atomic():
            yield
        return
    if not _sqlite_writer.acquire(timeout=_SECONDS_TO_WAIT):
        raise OperationalError("database is locked")
    try:
        with transaction.atomic():
            yield
    finally:
        _sqlite_writer.release()


def checkpoint() -> None:
    """Move what SQLite's log holds into the database, without waiting for anyone."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        fetch("PRAGMA wal_checkpoint(PASSIVE)")


def moment(value: Any = None) -> Any:
    """A time, by default the present, as a parameter of a statement."""
    return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(value or timezone.now())


def fetch(sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    return _run(connections[DEFAULT_DB_ALIAS], sql, parameters)


def find(model: type[Row], **equal: Any) -> Row | None:
    """As `model.objects.filter(**equal).first()`, for fields that are unique together."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _select(model, tuple(equal))
    values = [field.get_db_prep_value(value, connection) for field, value in zip(fields, equal.values(), strict=True)]
    if not (found := _run(connection, sql, values)):
        return None
    row = list(found[0])
    for index, column in enumerate(field.cached_col for field in model._meta.concrete_fields):
        for convert in (*connection.ops.get_db_converters(column), *column.get_db_converters(connection)):
            row[index] = convert(row[index], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in model._meta.concrete_fields], row)


def new(model: type[Row], **values: Any) -> Row:
    """As `model(**values)`, for columns named as they are stored. A default that is computed must be given."""
    row = model.__new__(model)
    vars(row).update(_defaults(model), _state=ModelState(), **values)
    return row


@cache
def _defaults(model: type[models.Model]) -> dict[str, Any]:
    return {
        field.attname: field.get_default()
        for field in model._meta.concrete_fields
        if not callable(field.default) or not field.has_default()
    }


def save_new(row: models.Model) -> None:
    """As `row.save(force_insert=True)`."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, values = _inserting(connection, type(row), [vars(row)])
    ((row.pk,),) = _run(connection, f"{sql} RETURNING id", values)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert(model: type[models.Model], *rows: Mapping[str, Any]) -> None:
    """Each row gives every column but an automatic id. No model instance is made, and no default applies."""
    connection = connections[DEFAULT_DB_ALIAS]
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        _run(connection, *_inserting(connection, model, rows[start : start + _ROWS_PER_STATEMENT]))


def _run(connection: BaseDatabaseWrapper, sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    connection.close_if_health_check_failed()
    if connection.connection is None:
        connection.ensure_connection()
    with connection.wrap_database_errors:
        is_sqlite = connection.vendor == "sqlite"
        cursor = connection.connection.execute(_for_sqlite(sql) if is_sqlite and parameters else sql, parameters)
        return list(cursor.fetchall()) if is_sqlite or cursor.description else []


@lru_cache(maxsize=128)
def _for_sqlite(sql: str) -> str:
    return sql.replace("%s", "?")


def _inserting(
    connection: BaseDatabaseWrapper, model: type[models.Model], rows: Sequence[Mapping[str, Any]]
) -> tuple[str, list[Any]]:
    sql, columns = _insert(model, len(rows))
    values = []
    for row in rows:
        for name, converter in columns:
            value = row[name]
            if value is not None and converter is not None:
                # psycopg would write an enum's name, not its value.
                value = str(value) if converter is str else converter.get_db_prep_value(value, connection)
            values.append(value)
    return sql, values


@cache
def _insert(model: type[models.Model], count: int) -> tuple[str, list[tuple[str, Any]]]:
    fields = [field for field in model._meta.concrete_fields if not isinstance(field, models.AutoField)]
    marks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    columns = [
        (field.attname, str if isinstance(field, models.CharField) else None if isinstance(field, _PLAIN) else field)
        for field in fields
    ]
    return f'INSERT INTO "{model._meta.db_table}" ({_names(fields)}) VALUES {marks}', columns


@cache
def _select(model: type[models.Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [meta.get_field(name) for name in names]
    conditions = " AND ".join(f"{_names([field])} = %s" for field in fields)
    return f'SELECT {_names(meta.concrete_fields)} FROM "{meta.db_table}" WHERE {conditions}', fields


def _names(fields: Sequence[Any]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)
