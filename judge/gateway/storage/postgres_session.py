"""Sending statements to PostgreSQL in few round trips.

Inside a transaction, a write waits until an answer is needed or the transaction ends, and all that waits goes as one
query. Values are quoted by psycopg and nothing outlives the transaction, so it works behind PgBouncer.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from psycopg import generators, pq
from psycopg.adapt import Transformer
from psycopg.errors import error_from_result

_SUCCESSES = (pq.ExecStatus.COMMAND_OK, pq.ExecStatus.TUPLES_OK)


@dataclass
class LaterId:
    """The id of a row that has yet to be sent. Statements that go with it read it from a setting of the transaction."""

    setting: str
    value: int | None = None

    def __int__(self) -> int:
        assert self.value is not None
        return self.value


class Session:
    """It belongs to one of Django's connections, for as long as that stays open."""

    def __init__(self, database: BaseDatabaseWrapper) -> None:
        self.database, self.connection = database, database.connection
        self._values = Transformer(self.connection)
        self._waiting: list[tuple[bytes, LaterId | None]] = []
        self._depth = 0

    @contextmanager
    def writing(self) -> Iterator[None]:
        commits = not self.database.in_atomic_block
        with self.database.execute_wrapper(self._before_the_orm), transaction.atomic():
            self._depth += 1
            try:
                yield
                if self._waiting and not self.database.needs_rollback:
                    self._send(b"COMMIT" if commits else b"")
            finally:
                self._depth -= 1
                self._waiting.clear()

    def fetch(self, sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
        result = self._send(self._spelled(sql, parameters))
        if not result.ntuples:
            return []
        self._values.set_pgresult(result)
        rows = self._values.load_rows(0, result.ntuples, tuple)
        self._values.set_pgresult(None)
        return rows

    def write(self, sql: str, parameters: Sequence[Any]) -> None:
        self._waiting.append((self._spelled(sql, parameters), None))
        if not self._depth:
            self._send()

    def write_for_id(self, sql: str, parameters: Sequence[Any]) -> LaterId:
        later = LaterId(f"holdshort.id{len(self._waiting)}")
        returning = f" RETURNING set_config('{later.setting}', id::text, true)"
        self._waiting.append((self._spelled(sql + returning, parameters), later))
        if not self._depth:
            self._send()
        return later

    def _before_the_orm(self, execute: Callable[..., Any], *arguments: Any) -> Any:
        if self._waiting:
            self._send()
        return execute(*arguments)

    def _send(self, last: bytes = b"") -> "pq.abc.PGresult":
        """Sends what waits, and then `last`, whose result it returns."""
        waiting, self._waiting, wire = self._waiting, [], self.connection.pgconn
        with self.database.wrap_database_errors:
            if self.database.in_atomic_block and wire.transaction_status == pq.TransactionStatus.IDLE:
                waiting.insert(0, (b"BEGIN", None))
            wire.send_query(b";".join([*(sql for sql, _ in waiting), last]))
            results: list[pq.abc.PGresult] = self.connection.wait(generators.execute(wire))
            for result in results:
                if result.status not in _SUCCESSES:
                    raise self._error(result)
        for (_, later), result in zip(waiting, results, strict=False):
            if later:
                later.value = int(result.get_value(0, 0) or b"")
        return results[-1]

    def _error(self, result: "pq.abc.PGresult") -> psycopg.Error:
        error = error_from_result(result, self.connection.info.encoding)
        return psycopg.OperationalError(str(error)) if self.connection.broken else error

    def _spelled(self, sql: str, parameters: Sequence[Any]) -> bytes:
        return sql.encode() % tuple(map(self._quoted, parameters)) if parameters else sql.encode()

    def _quoted(self, value: Any) -> bytes:
        if value is None:
            return b"NULL"
        if type(value) is not LaterId:
            return self._values.as_literal(value)
        if value.value is None:
            return f"current_setting('{value.setting}')::bigint".encode()
        return str(value.value).encode()
