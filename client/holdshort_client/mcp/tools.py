"""A `tools/call` as the gate is asked about it."""

from holdshort_client.mcp.wire import INVALID_PARAMS, INVALID_REQUEST, fault, member
from holdshort_client.review import Json

_DEFINITION = {"name": str, "description": str, "inputSchema": dict, "annotations": dict}
_JUDGED_KEYS = ("method", "params", "name", "arguments")


def refusal_of(message: Json) -> Json | None:
    """The error for a message in which the server might see another call than the gate does."""
    is_call, params = message.get("method") == "tools/call", member(message, "params")
    # Go's JSON reader takes keys in any letter case.
    for key in [*message, *params] if is_call else message:
        if key not in _JUDGED_KEYS and key.casefold() in _JUDGED_KEYS:
            return fault(message.get("id"), INVALID_REQUEST, f"Write the key {key} in lower case.")
    if not isinstance(message.get("method", ""), str):  # JavaScript may take ["tools/call"] for its text
        return fault(message.get("id"), INVALID_REQUEST, "method must be a string.")
    if is_call and message.get("id") is None:
        return fault(None, INVALID_REQUEST, "tools/call needs an id.")
    if is_call and not (isinstance(params.get("name"), str) and isinstance(params.get("arguments"), dict | None)):
        return fault(message["id"], INVALID_PARAMS, "tools/call needs a name, and arguments as an object.")
    return None


def listed_in(response: Json) -> dict[str, Json]:
    """The tools on one page of `tools/list`, by name."""
    tools = member(response, "result").get("tools")
    listed = map(member, tools if isinstance(tools, list) else [])
    return {tool["name"]: tool for tool in listed if isinstance(tool.get("name"), str)}


def definitions(tools: dict[str, Json], called: str) -> list[Json] | None:
    """None if the called one is missing, since the list may be partial or old."""
    return [_definition(tool) for tool in tools.values()] if called in tools else None


def _definition(tool: Json) -> Json:
    """A flaw in one tool's definition must not have the gate refuse calls to all the others."""
    return {key: tool[key] for key, kind in _DEFINITION.items() if isinstance(tool.get(key), kind)}
