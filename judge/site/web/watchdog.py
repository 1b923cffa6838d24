"""Noticing a database that has gone silent. One that refuses connections needs no help: that fails at once."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import Error, connection

from judge.gateway.storage import prepared_sql

T = TypeVar("T")

_SLOW_REQUEST, _SLOW_PROBE = 0.5, 1.5


class DatabaseSilent(Exception):
    pass


class Watchdog:
    """While a request is slow, a trivial query is tried beside it. If that hangs too, requests are turned away."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "watchdog")
        self._probe: asyncio.Future[None] | None = None
        self._probe_started = 0.0

    def check(self) -> None:
        if self._probe and not self._probe.done() and time.monotonic() - self._probe_started > _SLOW_PROBE:
            raise DatabaseSilent

    async def result_of(self, work: "asyncio.Future[T]") -> T:
        while not (await asyncio.wait([work], timeout=_SLOW_REQUEST))[0]:
            if self._probe is None or self._probe.done():
                self._probe_started = time.monotonic()
                self._probe = asyncio.get_running_loop().run_in_executor(self._thread, _ask_database)
            try:
                self.check()
            except DatabaseSilent:
                work.cancel()
                raise
        return work.result()


def _ask_database() -> None:
    try:
        prepared_sql.fetch("SELECT 1")
    except Error:
        connection.close()
