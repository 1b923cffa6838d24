"""The current run. Tasks inherit it by themselves; threads and thread pools are taught to when the first run opens."""

import contextvars
import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from holdshort_client.asking import new_id
from holdshort_client.delegation import Link, RunningTool, back_at, running, running_tool
from holdshort_client.review import Json, Review

# The server follows a chain of 32, and tools that run agents need some of that.
_MOST_HANDOFFS = 20


class _Handoffs(NamedTuple):
    """They hold in the tool that they were made in, until the user speaks again."""

    links: list[Link]
    tool: RunningTool | None
    # None for those of a run around this one, whose "user" is then the agent that handed off.
    said: tuple[str, int] | None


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
        self._handoffs: _Handoffs | None = None
        self._tokens: list[contextvars.Token[RunContext | None]] = []

    @property
    def is_open(self) -> bool:
        return bool(self._tokens)

    def handoffs(self) -> list[Link]:
        noted = self._handoffs
        return noted.links if noted and noted.tool is running_tool() and noted.said in (None, self._said()) else []

    def inherit_handoffs(self) -> None:
        if (outer := current_run()) and outer is not self and (links := outer.handoffs()):
            self._handoffs = _Handoffs(links, running_tool(), None)

    def note_handoff(self, link: Link) -> None:
        links = back_at(self.handoffs(), link.sender)[: _MOST_HANDOFFS - 1]
        self._handoffs = _Handoffs([*links, link], running_tool(), self._said())

    def _said(self) -> tuple[str, int]:
        roles = [
            each.get("role") if isinstance(each, dict) else getattr(each, "role", "") for each in self.messages or ()
        ]
        return self.user_request, roles.count("user")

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


def current_parent(server: str, leaving: str | None = None) -> str | None:
    """`leaving` is the sender, when the step is itself a handoff."""
    run, tool = current_run(), running_tool()
    links = run.handoffs() if run else []
    links = links if leaving is None else back_at(links, leaving)[: _MOST_HANDOFFS - 1]
    while tool:
        links, tool = [tool.link, *links], tool.outer
    return next((link.id for link in reversed(links) if link.server == server), None)


def within(run: RunContext | None, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    token = current.set(run)
    try:
        return function(*args, **kwargs)
    finally:
        current.reset(token)


def _carried(run: RunContext | None, tool: RunningTool | None, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    token = running.set(tool)
    try:
        return within(run, function, *args, **kwargs)
    finally:
        running.reset(token)


@functools.cache
def carry_into_threads() -> None:
    from concurrent.futures import ThreadPoolExecutor

    start = threading.Thread.start
    submit: Callable[..., Any] = ThreadPoolExecutor.submit

    @functools.wraps(start)
    def start_in_run(self: Any) -> None:
        self._holdshort_run, self._holdshort_tool = current_run(), running_tool()
        start(self)

    @functools.wraps(submit)
    def submit_in_run(self: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if type(self).__name__ == "InterpreterPoolExecutor":  # it pickles its work, and a run cannot cross over
            return submit(self, function, *args, **kwargs)
        return submit(self, functools.partial(_carried, current_run(), running_tool(), function), *args, **kwargs)

    threading.Thread.start = start_in_run  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_in_run  # type: ignore[method-assign]
