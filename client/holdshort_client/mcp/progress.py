"""Progress notifications for one call: ours while it is held, and then the server's."""

from holdshort_client.mcp.wire import member
from holdshort_client.review import Json, Review

PROGRESS_EVERY = 5.0


class Progress:
    def __init__(self, request: Json) -> None:
        self.token = member(request, "params", "_meta").get("progressToken")
        self._reached = self._offset = 0.0

    def waiting_for(self, review: Review) -> Json:
        self._reached += 1
        self._offset = self._reached + 1  # the server may start from 0
        text = f"Waiting for a decision at {review.url}"
        params = {"progressToken": self.token, "progress": self._reached, "message": text}
        return {"jsonrpc": "2.0", "method": "notifications/progress", "params": params}

    def is_about_this_call(self, message: Json) -> bool:
        is_progress = message.get("method") == "notifications/progress"
        return is_progress and self.token is not None and self.token == member(message, "params").get("progressToken")

    def continued(self, message: Json) -> Json:
        """The server's notification, moved past what was reported while waiting, since progress must keep rising."""
        params = member(message, "params")
        moved = {
            name: params[name] + self._offset
            for name in ("progress", "total")
            if isinstance(params.get(name), int | float)
        }
        self._reached = moved.get("progress", self._reached)
        return {**message, "params": {**params, **moved}}
