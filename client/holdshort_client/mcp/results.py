"""A tool's result has `content` and `structuredContent`, and a host may show its model either."""

import json
from typing import Any

from holdshort_client.chat import text_of
from holdshort_client.mcp.wire import member
from holdshort_client.review import NOTE_KEY, Json


def is_tool_result(result: Json) -> bool:
    return not result.keys().isdisjoint(("content", "structuredContent", "toolResult"))


def to_judge(result: Json) -> Any:
    """All that the model may read, once."""
    blocks = _blocks(result)
    text = text_of([_readable(block) for block in blocks])
    structured = result.get("structuredContent", result.get("toolResult"))  # the protocol's first name for it
    has_more = structured is not None and not _says_the_same(text, structured)
    if result.get("isError"):
        return {"error": text or "The tool failed.", **({"structuredContent": structured} if has_more else {})}
    if not has_more:
        return text or f"[{len(blocks)} blocks that are not text]"
    if not text:
        return structured
    if isinstance(structured, dict) and "text" not in structured:
        return {**structured, "text": text}
    return {"structuredContent": structured, "text": text}


def add_note(result: Json, note: str, output_schema: Json) -> None:
    """A client refuses a structured result that breaks its schema, so the note goes there only where it fits."""
    result["content"] = [*_blocks(result), {"type": "text", "text": note}]
    structured = result.get("structuredContent")
    if isinstance(structured, dict):
        if output_schema.get("additionalProperties", True) in (True, {}, {"type": "string"}):
            structured[NOTE_KEY] = note
    elif isinstance(structured, str) and output_schema.keys() <= {"type", "title", "description"}:
        result["structuredContent"] = f"{structured}\n\n{note}"
    elif structured is not None and not output_schema:
        result["structuredContent"] = {"result": structured, NOTE_KEY: note}


def _blocks(result: Json) -> list[Any]:
    content = result.get("content") or []
    return content if isinstance(content, list) else [content]


def _readable(block: Any) -> Any:
    if member(block).get("type") == "resource_link":
        return " ".join(str(block[key]) for key in ("name", "title", "description", "uri") if key in block)
    return member(block, "resource") or block


def _says_the_same(text: str, structured: Any) -> bool:
    """The official SDKs repeat the value as text, and wrap one that is no object as `result`."""
    try:
        values = [text, json.loads(text)]
    except (ValueError, RecursionError):
        values = [text]
    return any(structured in (value, {"result": value}) for value in values)
