"""The few statements on every request's path, built once and sent straight to the driver.

The ORM spends several times longer composing such a statement than the database spends running it.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState
from django.utils import timezone

from judge.gateway.models.fields import AnyJson, AnyText, json_text, to_storable

if TYPE_CHECKING:
    from judge.gateway.storage.postgres_session import Session

Row = TypeVar("Row", bound=models.Model)

# SQLite lets one writer in, and has the others sleep in ever longer steps. A lock hands over at once.
_sqlite_writer = threading.RLock()
_SECONDS_TO_WAIT = 5
_ROWS_PER_STATEMENT = 50
_PLAIN = (models.FloatField, models.BooleanField, models.IntegerField, models.ForeignKey)


@contextmanager
def writing() -> Iterator[None]:
    """A transaction."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "sqlite":
        with _session(connection).writing():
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


def moment(value: datetime | None = None) -> Any:
    """A time, by default the present, as a parameter of a statement."""
    value = value or timezone.now()
    return _sqlite_time(value) if connections[DEFAULT_DB_ALIAS].vendor == "sqlite" else value


def fetch(sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    return _run(connections[DEFAULT_DB_ALIAS], sql, parameters)


def fetch_first(sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    """For a read that follows a pause, in which the server may have dropped the connection."""
    connection = connections[DEFAULT_DB_ALIAS]
    could_be_stale = connection.connection is not None and not connection.in_atomic_block
    try:
        return _run(connection, sql, parameters)
    except (OperationalError, InterfaceError):
        if not could_be_stale or connection.is_usable():
            raise
        connection.close()
    return _run(connection, sql, parameters)


def find(model: type[Row], **equal: Any) -> Row | None:
    """As `model.objects.filter(**equal).first()`, for fields that are unique together."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, writers = _select(model, tuple(equal), connection.vendor)
    values = [convert(value) if convert else value for convert, value in zip(writers, equal.values(), strict=True)]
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
    """As `row.save(force_insert=True)`. Its id is one of `write_for_id`."""
    ((sql, values),) = _inserting(type(row), [vars(row)])
    row.pk = write_for_id(sql, values)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert(model: type[models.Model], *rows: Mapping[str, Any]) -> None:
    """Each row gives every column but an automatic id. No model instance is made, and no default applies."""
    for sql, values in _inserting(model, rows) if rows else ():
        write(sql, values)


def write(sql: str, parameters: Sequence[Any]) -> None:
    """Inside `writing`, PostgreSQL is sent it along with the next read or the commit, and so is any error raised."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "sqlite":
        _run(connection, sql, parameters)
    else:
        _session(connection).write(sql, parameters)


def write_for_id(sql: str, parameters: Sequence[Any]) -> int:
    """As `write`, for an INSERT of one row. The id is good as a parameter here, and after `writing` for `int`."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "sqlite":
        return int(_run(connection, f"{sql} RETURNING id", parameters)[0][0])
    return cast(int, _session(connection).write_for_id(sql, parameters))


def _run(connection: BaseDatabaseWrapper, sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    if connection.vendor != "sqlite":
        return _session(connection).fetch(sql, parameters)
    if connection.connection is None:
        connection.ensure_connection()
    with connection.wrap_database_errors:
        rows: list[Any] = connection.connection.execute(_for_sqlite(sql) if parameters else sql, parameters).fetchall()
        return rows


def _session(connection: BaseDatabaseWrapper) -> "Session":
    connection.close_if_health_check_failed()
    if connection.connection is None:
        connection.ensure_connection()
    session: Session | None = vars(connection).get("holdshort_session")
    if session is None or session.connection is not connection.connection:
        from judge.gateway.storage import postgres_session  # psycopg is large, and SQLite does without it

        session = vars(connection)["holdshort_session"] = postgres_session.Session(connection)
    return session


@lru_cache(maxsize=128)
def _for_sqlite(sql: str) -> str:
    return sql.replace("%s", "?")


def _inserting(model: type[models.Model], rows: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, list[Any]]]:
    vendor = connections[DEFAULT_DB_ALIAS].vendor
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        batch = rows[start : start + _ROWS_PER_STATEMENT]
        sql, columns = _insert(model, len(batch), vendor)
        values = []
        for row in batch:
            for name, convert in columns:
                value = row[name]
                values.append(value if convert is None or value is None else convert(value))
        yield sql, values


@cache
def _insert(model: type[models.Model], count: int, vendor: str) -> tuple[str, list[tuple[str, Any]]]:
    fields = [field for field in model._meta.concrete_fields if not isinstance(field, models.AutoField)]
    marks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    columns = [(field.attname, _writer(field, vendor)) for field in fields]
    return f'INSERT INTO "{model._meta.db_table}" ({_names(fields)}) VALUES {marks}', columns


@cache
def _select(model: type[models.Model], names: tuple[str, ...], vendor: str) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [meta.get_field(name) for name in names]
    conditions = " AND ".join(f"{_names([field])} = %s" for field in fields)
    writers = [_writer(field, vendor) for field in fields]
    return f'SELECT {_names(meta.concrete_fields)} FROM "{meta.db_table}" WHERE {conditions}', writers


def _writer(field: Any, vendor: str) -> Callable[[Any], Any] | None:
    """What turns the field's value into a parameter, if anything need."""
    if isinstance(field, _PLAIN):
        return None
    if isinstance(field, models.CharField):
        return str  # psycopg would write an enum's name, not its value
    if isinstance(field, AnyText):
        return lambda text: to_storable(str(text))
    if isinstance(field, AnyJson):
        return json_text
    if isinstance(field, models.DateTimeField):
        return _sqlite_time if vendor == "sqlite" else None
    return lambda value: field.get_db_prep_value(value, connections[DEFAULT_DB_ALIAS])


def _sqlite_time(value: datetime) -> str:
    return str(value.astimezone(UTC).replace(tzinfo=None))


def _names(fields: Sequence[Any]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)
