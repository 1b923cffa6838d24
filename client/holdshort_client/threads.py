"""Blocking work, awaited."""

import contextlib
import contextvars
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Cancellation:
    """Tells work on another thread that whoever started it has stopped waiting."""

    def __init__(self) -> None:
        self.is_set = False
        self._lock = threading.Lock()
        self._clean_up: Callable[[], object] | None = None

    def set(self) -> None:
        with self._lock:
            self.is_set = True
            clean_up, self._clean_up = self._clean_up, None
        if clean_up:
            # Not a daemon: a program often ends right after it cancels its tasks.
            threading.Thread(target=clean_up, name="holdshort", daemon=False).start()

    def leave_behind(self, clean_up: Callable[[], object] | None) -> None:
        """What to do on cancellation, in place of what was left before. It is done at once if that has come."""
        with self._lock:
            self._clean_up = clean_up
        if self.is_set:
            self.set()


cancellation: contextvars.ContextVar[Cancellation | None] = contextvars.ContextVar("holdshort_cancel", default=None)


def abandoned() -> bool:
    """Whether whoever started this work has been cancelled."""
    current = cancellation.get()
    return current is not None and current.is_set


def on_cancellation(clean_up: Callable[[], object] | None) -> None:
    if current := cancellation.get():
        current.leave_behind(clean_up)


async def off_loop(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs in a thread of its own: a few calls that wait for a person would fill the loop's small shared pool."""
    import asyncio

    loop, cancelled = asyncio.get_running_loop(), Cancellation()
    future: asyncio.Future[T] = loop.create_future()

    def deliver(setter: Callable[[Any], None], value: Any) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: None if future.done() else setter(value))

    def work() -> None:
        cancellation.set(cancelled)
        try:
            deliver(future.set_result, function(*args, **kwargs))
        except BaseException as error:
            deliver(future.set_exception, error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], name="holdshort", daemon=True).start()
    try:
        return await future
    except asyncio.CancelledError:
        cancelled.set()
        raise
