"""What the client raises. All of it can be pickled, so that it survives task queues and process pools."""

from typing import Any

from holdshort_client.review import Pending, Review


class HoldshortError(Exception):
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).__new__, (type(self), *self.args), vars(self)


class ApiError(HoldshortError):
    """The server refused the request: a wrong key, say. This never lets a tool run."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(f"holdshort answered {status}: {message}")
        self.status, self.code, self.message = status, code, message


class Unreachable(HoldshortError):
    """No answer: the server is down, silent, or answers 429 or 5xx."""


class ToolRejected(HoldshortError):
    """The step may not go ahead. When `ran` is true the tool has run, and it is its `result` that was rejected."""

    def __init__(self, review: Review) -> None:
        super().__init__(review.feedback)
        self.review, self.reason, self.decision = review, review.reason, review.decision
        self.ran, self.result = review.ran, review.step.get("result")


class HandoffRejectedError(ToolRejected):
    """`payload` is the very object that was handed off."""

    def __init__(self, review: Review, payload: Any) -> None:
        super().__init__(review)
        self.payload = payload


class ReviewPending(HoldshortError):
    """`wait` ran out before anyone decided. Any process can resume from `pending`."""

    def __init__(self, review: Review) -> None:
        super().__init__(f"Waiting for a decision at {review.url}: {review.reason}")
        self.review, self.pending = review, Pending.of(review)
