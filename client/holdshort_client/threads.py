"""Blocking work, awaited."""

import contextlib
import contextvars
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

given_up: contextvars.ContextVar[threading.Event] = contextvars.ContextVar("holdshort_given_up")


def abandoned() -> bool:
    """Whether whoever started this work has been cancelled."""
    event = given_up.get(None)
    return event is not None and event.is_set()


async def off_loop(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs in a thread of its own: a few calls that wait for a person would fill the loop's small shared pool."""
    import asyncio

    loop, cancelled = asyncio.get_running_loop(), threading.Event()
    future: asyncio.Future[T] = loop.create_future()

    def deliver(setter: Callable[[Any], None], value: Any) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: None if future.done() else setter(value))

    def work() -> None:
        given_up.set(cancelled)
        try:
            deliver(future.set_result, function(*args, **kwargs))
        except BaseException as error:
            deliver(future.set_exception, error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], name="holdshort", daemon=True).start()
    try:
        return await future
    finally:
        cancelled.set()
