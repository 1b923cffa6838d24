"""The current run. Tasks inherit it by themselves; threads and thread pools are taught to when the first run opens."""

import contextvars
import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from holdshort_client.asking import new_id
from holdshort_client.review import Json, Review


class RunContext:
    """What a run lends to each step inside it. `messages` is read each time, so a list that grows stays current."""

    def __init__(
        self,
        user_request: str,
        run_id: str | None = None,
        metadata: Mapping[str, object] | None = None,
        messages: Sequence[Any] | None = None,
        tools: Sequence[Any] | None = None,
    ) -> None:
        self.user_request, self.messages, self.tools = user_request, messages, tools
        self.id, self.is_named = str(run_id or new_id()), bool(run_id)
        self.metadata = dict(metadata or {})
        self.usage: dict[str, float] = {}
        self.edited: list[Review] = []
        self._tokens: list[contextvars.Token[RunContext | None]] = []

    @property
    def is_open(self) -> bool:
        return bool(self._tokens)

    def context(self) -> Json:
        """The fields that this run adds to each request."""
        fields = {
            "run_id": self.id,
            "context_summary": self.user_request,
            "messages": self.messages,
            "tools": self.tools,
            "metadata": self.metadata,
            "usage": self.usage,
        }
        return {name: value for name, value in fields.items() if value}


current: contextvars.ContextVar[RunContext | None] = contextvars.ContextVar("holdshort_run")


def current_run() -> RunContext | None:
    # A thread may outlive the run that started it, and go on to serve other users.
    inherited: RunContext | None = getattr(threading.current_thread(), "_holdshort_run", None)
    return current.get(inherited if inherited and inherited.is_open else None)


def within(run: RunContext | None, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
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
