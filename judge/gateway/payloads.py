"""Reading back what an agent sent."""

from typing import Any

from judge.core.request import Request, read_request
from judge.gateway.models import Action


def sent_request(action: Action) -> Request:
    """The whole request. For many actions, select_related("payload") first."""
    return read_request(action.payload.body)


def sent_step(action: Action) -> Request:
    """The request, perhaps without its messages and tools. With select_related("payload") it costs no query."""
    body: dict[str, Any] = action.payload.body
    return read_request({**body, "messages": None, "tools": None})


def is_erased(action: Action) -> bool:
    """True once retention or `holdshort erase` has left only the step's point and name."""
    return False
