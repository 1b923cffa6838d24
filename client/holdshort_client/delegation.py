"""Which review started the work in hand: a tool that runs another agent, or a handoff."""

import contextlib
import contextvars
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from holdshort_client.review import Review


class Link(NamedTuple):
    """A review, the server that holds it, and the agent or step that passed the work on."""

    server: str
    id: str
    sender: str = ""


# No dataclass: importing that module would add a quarter to the client's import time.
class RunningTool:
    def __init__(self, link: Link, outer: "RunningTool | None") -> None:
        self.link = link
        self.outer = outer
        self.is_running = True


running: contextvars.ContextVar[RunningTool | None] = contextvars.ContextVar("holdshort_tool")


def running_tool() -> RunningTool | None:
    # A thread may outlive the tool that started it, and go on to serve other users.
    inherited: RunningTool | None = getattr(threading.current_thread(), "_holdshort_tool", None)
    return running.get(inherited if inherited and inherited.is_running else None)


@contextlib.contextmanager
def started_by(server: str, review: Review) -> Iterator[None]:
    """Each step that is asked about in here has the review as its parent."""
    if not review.id:  # it went on unjudged
        yield
        return
    tool = RunningTool(Link(server, review.id), running_tool())
    token = running.set(tool)
    try:
        yield
    finally:
        tool.is_running = False
        running.reset(token)


def back_at(handoffs: Sequence[Link], agent: str) -> list[Link]:
    """The handoffs that lead to an agent. Work that comes back to one is its own again."""
    senders = [link.sender for link in handoffs]
    return list(handoffs[: senders.index(agent)] if agent in senders else handoffs)
