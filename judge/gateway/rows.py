"""The few statements on every request's path, built once.

The ORM spends ten times longer composing such a statement than the database spends running it.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections, models, transaction
from django.utils import timezone

Row = TypeVar("Row", bound=models.Model)

# SQLite lets one writer in, and has the others sleep in ever longer steps. A lock hands over at once.
_sqlite_writer = threading.RLock()
_SECONDS_TO_WAIT = 5
_PLAIN = (models.CharField, models.FloatField, models.BooleanField, models.IntegerField, models.ForeignKey)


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


def now() -> Any:
    """The time, as a parameter of a statement."""
    return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(timezone.now())


def fetch(sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def find(model: type[Row], **equal: Any) -> Row | None:
    """As `model.objects.filter(**equal).first()`, for fields that are unique together."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _select(model, tuple(equal))
    values = [field.get_db_prep_value(value, connection) for field, value in zip(fields, equal.values(), strict=True)]
    if not (found := fetch(sql, values)):
        return None
    columns = [field.cached_col for field in model._meta.concrete_fields]
    row = list(found[0])
    for index, column in enumerate(columns):
        for convert in (*connection.ops.get_db_converters(column), *column.get_db_converters(connection)):
            row[index] = convert(row[index], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in model._meta.concrete_fields], row)


def insert(row: Row) -> Row:
    """As `row.save(force_insert=True)`."""
    ((row.pk,),) = fetch(*_inserting([row], returning=True))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def insert_all(rows: Sequence[models.Model]) -> None:
    """As `bulk_create`, but the rows do not learn their ids."""
    for start in range(0, len(rows), 50):
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(*_inserting(rows[start : start + 50], returning=False))


def _inserting(rows: Sequence[models.Model], *, returning: bool) -> tuple[str, list[Any]]:
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insert(type(rows[0]), len(rows), returning)
    values = []
    for row in rows:
        own = vars(row)
        for name, field in fields:
            value = own[name]
            if field and value is not None:
                value = field.get_db_prep_save(value, connection)
            # psycopg would write an enum's name, not its value.
            values.append(str(value) if isinstance(value, str) else value)
    return sql, values


@cache
def _insert(model: type[models.Model], count: int, returning: bool) -> tuple[str, list[tuple[str, Any]]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if not isinstance(field, models.AutoField)]
    marks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    sql = f'INSERT INTO "{meta.db_table}" ({_names(fields)}) VALUES {marks}'
    converted = [(field.attname, None if isinstance(field, _PLAIN) else field) for field in fields]
    return f"{sql} RETURNING {_names([meta.pk])}" if returning else sql, converted


@cache
def _select(model: type[models.Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [meta.get_field(name) for name in names]
    conditions = " AND ".join(f"{_names([field])} = %s" for field in fields)
    return f'SELECT {_names(meta.concrete_fields)} FROM "{meta.db_table}" WHERE {conditions}', fields


def _names(fields: Sequence[Any]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)
