"""The threads on which Django runs."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_THREADS = 4


class Lane:
    def __init__(self, name: str) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, name)

    def start(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        return asyncio.wrap_future(self._threads.submit(work))


class NarrowLane(Lane):
    """One thread takes all work in turn. The others help only while one piece takes over `patience` seconds.

    On SQLite there is no wait for threads to overlap, and each write empties the other connections' caches.
    """

    def __init__(self, name: str, patience: float = 0.05) -> None:
        super().__init__(name)
        self._first, self._patience = ThreadPoolExecutor(1, f"{name}-first"), patience
        self._busy_since: float | None = None

    def start(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        return super().start(work) if self._is_stuck() else asyncio.ensure_future(self._in_turn(work))

    def _is_stuck(self) -> bool:
        since = self._busy_since
        return since is not None and time.monotonic() - since > self._patience

    async def _in_turn(self, work: Callable[[], T]) -> T:
        queued = self._first.submit(self._timed, work)
        result = asyncio.wrap_future(queued)
        while not (queued.running() or queued.done()):
            await asyncio.wait([result], timeout=self._patience)
            # Only work that has not begun can be cancelled, so none runs twice.
            if self._is_stuck() and queued.cancel():
                return await super().start(work)
        return await result

    def _timed(self, work: Callable[[], T]) -> T:
        self._busy_since = time.monotonic()
        try:
            return work()
        finally:
            self._busy_since = None
