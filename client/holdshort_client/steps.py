"""Building the body of a request."""

import json
from typing import Any

from holdshort_client.ambient import current_run
from holdshort_client.asking import new_id
from holdshort_client.review import Json, Review
from holdshort_client.values.encoding import jsonable

# The server takes 4 MB, and escaping can make a character six bytes.
_LONGEST_RESULT = 400_000
_LONGEST_HISTORY = 2_500_000


def new_step(fields: Json) -> Json:
    """The current run's context under the caller's own fields, as plain JSON."""
    run = current_run()
    context = run.context() if run else {}
    given = {name: value for name, value in fields.items() if value is not None or name == "result"}
    metadata = {**context.get("metadata", {}), **given.get("metadata", {})}
    step: Json = jsonable({"call_id": new_id(), **context, **given})
    if metadata:
        step["metadata"] = {str(name): str(value) for name, value in metadata.items()}
    if step.get("point") == "after_tool_call":
        step["result"] = _clipped(step.get("result"))
    if step.get("messages"):
        step["messages"] = _fitted(step["messages"])
    return step


def result_fields(step: Json, params: Json, result: Any) -> Json:
    """The request about a call's result, in the context that the call itself was sent with."""
    return {**step, "point": "after_tool_call", "params": params, "result": result}


def unless_changed(review: Review, field: str, value: Any) -> Review:
    """A decision covers what was sent, and other threads and tasks may have changed `value` during the wait."""
    if review.allowed and review.was_held and jsonable({field: value})[field] != review.step.get(field):
        return review.refused("Its contents changed while it waited, so the decision does not cover it.")
    return review


def _clipped(value: Any, longest: int = _LONGEST_RESULT) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= longest else f"{text[: longest // 2]}\n[...]\n{text[-longest // 2 :]}"


def _fitted(messages: list[Any]) -> list[Any]:
    """Without pictures, and with the oldest tool results shortened if the whole would be refused as too large."""
    messages = [_without_media(message) for message in messages]
    excess = len(json.dumps(messages)) - _LONGEST_HISTORY
    for message in messages:
        if excess > 0 and isinstance(message, dict) and message.get("role") == "tool":
            before = len(json.dumps(message))
            message["content"] = _clipped(message.get("content"), 2000)
            excess -= before - len(json.dumps(message))
    return messages


def _without_media(message: Any) -> Any:
    if not isinstance(message, dict) or not isinstance(message.get("content"), list):
        return message
    media = ("image_url", "input_audio", "file")
    parts = [part for part in message["content"] if not (isinstance(part, dict) and part.get("type") in media)]
    return {**message, "content": parts}
