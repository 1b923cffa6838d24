"""Any model's rows as JSON values, and back.

Rows move as the database holds them, past the models' own conversions. So text that models/fields.py has escaped stays
escaped, JSON keeps its spelling, and no `auto_now` field is touched.
"""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, ForeignKey, Model

from judge.site.backup.archive import Row

_ROWS_PER_FETCH = 100
_MICROSECOND = timedelta(microseconds=1)
_TYPED = {"DateTimeField", "DateField", "TimeField", "DecimalField", "UUIDField"}


def stored_models() -> list[type[Model]]:
    """The models as the applied migrations left them, which may be older than the code."""
    loader = MigrationExecutor(connection).loader
    applied = [key for key in loader.applied_migrations if key in loader.graph.nodes]
    apps = loader.project_state(applied).apps
    return [model for model in apps.get_models(include_auto_created=True) if model._meta.can_migrate(connection)]


def columns_of(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {str(field.column): field for field in model._meta.local_concrete_fields if not field.generated}


def read_rows(model: type[Model]) -> Iterator[Row]:
    table, names = _quoted(model, columns_of(model))
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {names} FROM {table}")
        while rows := cursor.fetchmany(_ROWS_PER_FETCH):
            for row in rows:
                yield [
                    value if value is None or isinstance(value, str | int | float) else _plain(value) for value in row
                ]


def write_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Row]) -> None:
    table, names = _quoted(model, columns)
    fields = columns_of(model)
    readers = [_reader(fields[name]) for name in columns]
    values = (
        [read(value) if read and value is not None else value for read, value in zip(readers, row, strict=True)]
        for row in rows
    )
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            cursor.cursor.executemany(
                f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(columns))})", values
            )
            return
        with cursor.cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)


def _quoted(model: type[Model], columns: Iterable[str]) -> tuple[str, str]:
    quote = connection.ops.quote_name
    return quote(model._meta.db_table), ", ".join(map(quote, columns))


def _plain(value: Any) -> str | int:
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).isoformat()
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return value // _MICROSECOND
    return value.hex if isinstance(value, UUID) else str(value)


def _reader(field: "Field[Any, Any]") -> Callable[[Any], Any] | None:
    """None where both databases take the JSON value as it is."""
    while isinstance(field, ForeignKey):
        field = field.target_field
    kind = field.get_internal_type()
    if kind == "BinaryField":
        return base64.b64decode
    if kind == "DurationField":
        return lambda value: field.get_db_prep_save(value * _MICROSECOND, connection)
    return (lambda value: field.get_db_prep_save(field.to_python(value), connection)) if kind in _TYPED else None
