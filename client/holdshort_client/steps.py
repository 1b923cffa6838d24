"""Building the body of a request."""

import json
from typing import Any

from holdshort_client.ambient import current_run
from holdshort_client.asking import new_id
from holdshort_client.review import Json, Review
from holdshort_client.values.encoding import jsonable

_LONGEST_RESULT = 400_000
_MEDIA = ("image_url", "input_audio", "file", "image", "document", "audio", "video", "input_image", "input_file")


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
        step["messages"] = [_without_media(message) for message in step["messages"]]
    return step


def result_fields(step: Json, params: Json, result: Any) -> Json:
    """The request about a call's result, in the context that the call itself was sent with."""
    return {"parent": "", **step, "point": "after_tool_call", "params": params, "result": result}


def unless_changed(review: Review, field: str, value: Any) -> Review:
    """A decision covers what was sent, and other threads and tasks may have changed `value` during the wait."""
    if review.allowed and review.was_held and jsonable({field: value})[field] != review.step.get(field):
        return review.refused("Its contents changed while it waited, so the decision does not cover it.")
    return review


def _clipped(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    half = _LONGEST_RESULT // 2
    return value if len(text) <= _LONGEST_RESULT else f"{text[:half]}\n[...]\n{text[-half:]}"


def _without_media(message: Any) -> Any:
    if not isinstance(message, dict) or not isinstance(message.get("content"), list):
        return message
    parts = [part for part in message["content"] if not (isinstance(part, dict) and part.get("type") in _MEDIA)]
    return {**message, "content": parts}
