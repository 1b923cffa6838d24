"""Noticing a database that has gone silent. One that refuses connections needs no help: that fails at once."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import Error, connection

from judge.gateway.storage import outages, prepared_sql

T = TypeVar("T")

_TICK, _SLOW_PROBE = 0.25, 1.5


class DatabaseSilent(Exception):
    pass


class Watchdog:
    """While a request is slow, a trivial query is tried beside it. If that hangs too, requests are turned away."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "watchdog")
        self._began: dict[asyncio.Future[Any], float] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._probe: asyncio.Future[None] | None = None
        self._ticks_unanswered = 0

    def check(self) -> None:
        if self._is_silent():
            raise DatabaseSilent

    async def result_of(self, work: "asyncio.Future[T]") -> T:
        self._began[work] = time.monotonic()
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            return await work
        finally:
            del self._began[work]

    def _is_silent(self) -> bool:
        return self._probe is not None and not self._probe.done() and self._ticks_unanswered * _TICK >= _SLOW_PROBE

    async def _watch(self) -> None:
        while self._began:
            # Ticks are counted, not time: what holds this loop up holds the probe up too, and is not the database.
            await asyncio.sleep(_TICK)
            self._ticks_unanswered += 1
            has_slow = self._began and time.monotonic() - next(iter(self._began.values())) > _TICK
            if has_slow and (self._probe is None or self._probe.done()):
                self._ticks_unanswered = 0
                self._probe = asyncio.get_running_loop().run_in_executor(self._thread, _ask_database)
            for work in self._began if self._is_silent() else ():
                if not work.done():
                    work.set_exception(DatabaseSilent())


def noticing_outages(work: Callable[[], T]) -> T:
    """For work outside a view, where nothing else would replace a broken connection."""
    try:
        return work()
    except Error as error:
        connection.close()
        if outages.is_outage(error):
            raise DatabaseSilent from error
        raise


def _ask_database() -> None:
    try:
        prepared_sql.fetch("SELECT 1")
    except Error:
        connection.close()
