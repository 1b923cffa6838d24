"""The threads on which Django runs."""

import asyncio
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

_Job = tuple[Callable[[], Any], "asyncio.Future[Any]"]


class Lane:
    """Callers take turns, however many requests each has sent, and none gets every thread of several."""

    def __init__(self, name: str, threads: int = 4) -> None:
        self._threads, self._most_for_one = ThreadPoolExecutor(threads, name), max(1, threads - 1)
        self._waiting: dict[Hashable, deque[_Job]] = {}
        self._running: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    def start(self, work: Callable[[], T], caller: Hashable = None) -> "asyncio.Future[T]":
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        with self._lock:
            self._waiting.setdefault(caller, deque()).append((work, result))
        self._wake()
        return result

    def _wake(self) -> None:
        self._threads.submit(self._run_all)

    def _run_all(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._lock:
            for caller in self._waiting:
                if self._running[caller] < self._most_for_one:
                    break
            else:
                return False
            jobs = self._waiting.pop(caller)
            work, result = jobs.popleft()
            if jobs:
                self._waiting[caller] = jobs  # now last in line
            self._running[caller] += 1
        if not result.done():  # or nobody waits for it any more
            _run(work, result)
        with self._lock:
            self._running[caller] -= 1
            if not self._running[caller]:
                del self._running[caller]
        return True


class NarrowLane(Lane):
    """One thread takes all work. The others help only while one piece takes over `patience` seconds.

    On SQLite there is no wait for threads to overlap, and each write empties the other connections' caches.
    """

    def __init__(self, name: str, patience: float = 0.05) -> None:
        super().__init__(name)
        self._first, self._patience = ThreadPoolExecutor(1, f"{name}-first"), patience
        self._busy_since: float | None = None
        self._is_watching = False

    def _wake(self) -> None:
        self._first.submit(self._run_timed)
        if not self._is_watching:
            self._is_watching = True
            asyncio.get_running_loop().call_later(self._patience, self._watch)

    def _watch(self) -> None:
        self._is_watching = bool(self._waiting)
        if self._is_watching:
            if self._is_stuck():
                self._threads.submit(self._help)
            asyncio.get_running_loop().call_later(self._patience / 2, self._watch)

    def _is_stuck(self) -> bool:
        since = self._busy_since
        return since is not None and time.monotonic() - since > self._patience

    def _run_timed(self) -> None:
        self._busy_since = time.monotonic()
        while self._run_next():
            self._busy_since = time.monotonic()
        self._busy_since = None

    def _help(self) -> None:
        while self._is_stuck() and self._run_next():
            pass


def _run(work: Callable[[], T], result: "asyncio.Future[T]") -> None:
    try:
        result.get_loop().call_soon_threadsafe(_settle, result, result.set_result, work())
    except BaseException as error:
        result.get_loop().call_soon_threadsafe(_settle, result, result.set_exception, error)


def _settle(result: "asyncio.Future[Any]", settle: Callable[[Any], None], outcome: Any) -> None:
    if not result.done():
        settle(outcome)
