"""The review that this thread is working on, for the log."""

from contextvars import ContextVar

current_review: ContextVar[str | None] = ContextVar("current_review", default=None)
