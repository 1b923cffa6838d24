"""One `tools/call`, from its arrival to its answer."""

import math
import queue
import threading
from typing import TYPE_CHECKING, Any

from holdshort_client.chat import text_of
from holdshort_client.mcp.wire import blocked, key_of, member
from holdshort_client.review import Json, Review
from holdshort_client.threads import given_up

if TYPE_CHECKING:
    from holdshort_client.mcp.proxy import Proxy

PROGRESS_EVERY = 5.0


class ToolCall:
    def __init__(self, proxy: "Proxy", request: Json) -> None:
        self._proxy, self._gate, self._request = proxy, proxy.gate, request
        self._params = member(request, "params")
        self.token = member(self._params, "_meta").get("progressToken")
        self.is_held = self.is_forwarded = False
        # Set once it is known whether the call goes straight through.
        self.sorted = threading.Event()
        self._cancelled, self._lock = threading.Event(), threading.Lock()
        self._responses: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self._progress = self._offset = 0.0

    def handle(self) -> None:
        given_up.set(self._cancelled)
        try:
            response = self._answer()
        except Exception as error:
            outcome = "has run, but its result was lost" if self.is_forwarded else "was not run"
            response = blocked(self._request, f"The call {outcome}. {error}")
        self.sorted.set()
        self._proxy.forget(self._request["id"])
        if response and not self._cancelled.is_set():
            self._proxy.client.send(response)

    def cancel(self) -> bool:
        """Whether the server has the call already. If not, it never will."""
        with self._lock:
            self._cancelled.set()
            self._responses.put(None)
            return self.is_forwarded

    def deliver(self, response: Json) -> None:
        self._responses.put(response)

    def continued(self, progress: Json) -> Json:
        """The server's progress, moved past what was reported while waiting, since progress must keep rising."""
        moved = {
            name: progress[name] + self._offset
            for name in ("progress", "total")
            if isinstance(progress.get(name), int | float)
        }
        self._progress = moved.get("progress", self._progress)
        return {**progress, **moved}

    def _answer(self) -> Json | None:
        name, arguments = self._params["name"], self._params.get("arguments") or {}
        identity = key_of([name, arguments])
        # A client that was asked for input sends the same call again, and nobody should be asked twice.
        goes_on = "inputResponses" in self._params or "requestState" in self._params
        review = (self._proxy.unfinished.pop(identity, None) if goes_on else None) or self._ask(name, arguments)
        if not review.allowed:
            return blocked(self._request, review.feedback)
        response = self._forward({**self._params, "arguments": review.params} if review.edits else self._params)
        result = member(response, "result")
        if result.get("resultType") == "input_required":
            self._proxy.unfinished[identity] = review
        if "content" not in result and "structuredContent" not in result:
            return response
        checked = self._wait(self._gate.check_result(review, _value_of(result), wait=0))
        if not checked.allowed:
            return blocked(self._request, checked.feedback)
        if review.edits:
            result["content"] = [*result.get("content", []), {"type": "text", "text": review.feedback}]
        return response

    def _ask(self, name: str, arguments: Any) -> Review:
        proxy = self._proxy
        tools = list(proxy.tools.values()) if name in proxy.tools else None
        return self._wait(self._gate.ask(name, arguments, wait=0, low_risk=name in proxy.low_risk, tools=tools))

    def _wait(self, review: Review) -> Review:
        while review.pending and not self._cancelled.is_set():
            self.is_held = True
            self.sorted.set()
            self._report(f"Waiting for a decision at {review.url}")
            review = self._gate.follow(review, math.inf if self.token is None else PROGRESS_EVERY)
        return self._gate.redeem(review)

    def _report(self, message: str) -> None:
        if self.token is not None:
            self._progress += 1
            self._offset = self._progress + 1  # the server may start from 0
            params = {"progressToken": self.token, "progress": self._progress, "message": message}
            self._proxy.client.send({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})

    def _forward(self, params: Json) -> Json | None:
        with self._lock:
            if self._cancelled.is_set():
                return None
            self.is_forwarded = True
            self._proxy.server.send({**self._request, "params": params})
        self.sorted.set()
        return self._responses.get()


def _value_of(result: Json) -> Any:
    """What the model will read: the text, or else the structured result."""
    blocks = [member(block, "resource") or block for block in result.get("content") or []]
    text = text_of(blocks)
    if result.get("isError"):
        return {"error": text or "The tool failed."}
    if len(blocks) != 1 and "structuredContent" in result:
        return {**member(result, "structuredContent"), "text": text} if text else result["structuredContent"]
    return text or f"[{len(blocks)} blocks that are not text]"
