"""The current run. Tasks inherit it by themselves; threads and thread pools are taught to when the first run opens."""

import contextvars
import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from holdshort_client.runs import Run

current: "contextvars.ContextVar[Run | None]" = contextvars.ContextVar("holdshort_run")


def current_run() -> "Run | None":
    # A thread may outlive the run that started it, and go on to serve other users.
    inherited: Run | None = getattr(threading.current_thread(), "_holdshort_run", None)
    return current.get(inherited if inherited and inherited.is_open else None)


def within(run: "Run | None", function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    token = current.set(run)
    try:
        return function(*args, **kwargs)
    finally:
        current.reset(token)


@functools.cache
def carry_into_threads() -> None:
    from concurrent.futures import ThreadPoolExecutor

    start = threading.Thread.start
    submit: Callable[..., Any] = ThreadPoolExecutor.submit

    @functools.wraps(start)
    def start_in_run(self: Any) -> None:
        self._holdshort_run = current_run()
        start(self)

    @functools.wraps(submit)
    def submit_in_run(self: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if type(self).__name__ == "InterpreterPoolExecutor":  # it pickles its work, and a run cannot cross over
            return submit(self, function, *args, **kwargs)
        return submit(self, functools.partial(within, current_run(), function), *args, **kwargs)

    threading.Thread.start = start_in_run  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_in_run  # type: ignore[method-assign]
