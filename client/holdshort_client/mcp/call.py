"""One `tools/call`, from its arrival to its answer."""

import math
import queue
import threading
from collections.abc import Callable
from typing import Any

from holdshort_client.mcp.progress import PROGRESS_EVERY, Progress
from holdshort_client.mcp.results import add_note, is_tool_result, to_judge
from holdshort_client.mcp.session import Session
from holdshort_client.mcp.tools import definitions
from holdshort_client.mcp.wire import blocked, key_of, member
from holdshort_client.review import Json, Review
from holdshort_client.threads import Cancellation, cancellation


class ToolCall:
    def __init__(self, session: Session, request: Json, on_end: Callable[[], object]) -> None:
        self._session, self._gate, self._request, self._on_end = session, session.gate, request, on_end
        self._params = member(request, "params")
        self.progress = Progress(request)
        self.is_held = self.is_forwarded = False
        # Set once it is known whether the call goes straight through.
        self.sorted = threading.Event()
        self._cancelled, self._lock = Cancellation(), threading.Lock()
        self._responses: queue.SimpleQueue[Json | None] = queue.SimpleQueue()

    def handle(self) -> None:
        cancellation.set(self._cancelled)
        try:
            response = self._answer()
        except Exception as error:
            outcome = "has run, but its result was lost" if self.is_forwarded else "was not run"
            response = blocked(self._request, f"The call {outcome}. {error}")
        self.sorted.set()
        self._on_end()
        if response and not self._cancelled.is_set:
            self._session.client.send(response)

    def cancel(self) -> bool:
        """Whether the server has the call already. If not, it never will."""
        with self._lock:
            self._cancelled.set()
            self._responses.put(None)
            return self.is_forwarded

    def deliver(self, response: Json) -> None:
        self._responses.put(response)

    def _answer(self) -> Json | None:
        name, arguments = self._params["name"], self._params.get("arguments") or {}
        identity = key_of([name, arguments])
        # A client that was asked for input sends the same call again, and nobody should be asked twice.
        goes_on = "inputResponses" in self._params or "requestState" in self._params
        review = (self._session.unfinished.pop(identity, None) if goes_on else None) or self._ask(name, arguments)
        if not review.allowed:
            return blocked(self._request, review.feedback)
        response = self._forward({**self._params, "arguments": review.params} if review.edits else self._params)
        result = member(response, "result")
        if result.get("resultType") == "input_required":
            self._session.unfinished[identity] = review
        if not is_tool_result(result):
            return response
        checked = self._wait(self._gate.check_result(review, to_judge(result), wait=0))
        if not checked.allowed:
            return blocked(self._request, checked.feedback)
        if review.edits:
            add_note(result, review.feedback, member(self._session.tools, name, "outputSchema"))
        return response

    def _ask(self, name: str, arguments: Any) -> Review:
        tools, low_risk = definitions(self._session.tools, name), name in self._session.low_risk
        return self._wait(self._gate.ask(name, arguments, wait=0, tools=tools, low_risk=low_risk))

    def _wait(self, review: Review) -> Review:
        if review.pending:
            self._gate.withdraw_if_cancelled(review)
        while review.pending and not self._cancelled.is_set:
            self.is_held = True
            self.sorted.set()
            if self.progress.token is not None:
                self._session.client.send(self.progress.waiting_for(review))
            review = self._gate.follow(review, math.inf if self.progress.token is None else PROGRESS_EVERY)
        return self._gate.redeem(review)

    def _forward(self, params: Json) -> Json | None:
        with self._lock:
            if self._cancelled.is_set:
                return None
            self.is_forwarded = True
            self._session.server.send({**self._request, "params": params})
        self.sorted.set()
        return self._responses.get()
