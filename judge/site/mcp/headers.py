"""MCP repeats parts of a message in headers. The body is what is judged, so the two must agree."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from holdshort_client.mcp.wire import VERSION_KEY, member
from holdshort_client.review import Json
from judge.core.parsing.text import encodable
from judge.site.mcp.responder import Refusal

Headers = dict[str, str]

VERSION, METHOD, NAME, SESSION = "mcp-protocol-version", "mcp-method", "mcp-name", "mcp-session-id"
_PARAM = "mcp-param-"
_MISMATCH = -32020
_FIRST_WITHOUT_SESSIONS = "2026-07-28"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_WRAPPED = re.compile(r"=\?base64\?(.*)\?=")


def passed_on(headers: Headers) -> Headers:
    """Only the protocol's own, so never the client's key or cookies."""
    wanted = (VERSION, METHOD, NAME, "traceparent", "tracestate")
    return {name: value for name, value in headers.items() if name in wanted or name.startswith(_PARAM)}


def version_only(headers: Headers) -> Headers:
    """For a request of the gateway's own."""
    return {VERSION: headers[VERSION]} if VERSION in headers else {}


def cancels_by_hanging_up(headers: Headers, message: Json) -> bool:
    return _states_its_version(message) or headers.get(VERSION, "") >= _FIRST_WITHOUT_SESSIONS


def _states_its_version(message: Json) -> bool:
    return VERSION_KEY in member(message, "params", "_meta")


def check_agreement(headers: Headers, message: Json) -> None:
    params, method = member(message, "params"), message.get("method")
    in_body = {
        VERSION: member(params, "_meta").get(VERSION_KEY),
        METHOD: method,
        NAME: params.get(_NAMED_BY.get(str(method), "")),
    }
    for name, value in in_body.items():
        is_due = name in headers or (_states_its_version(message) and "id" in message)
        if value is not None and is_due and unwrapped(headers.get(name, "")) != value:
            raise Refusal(400, f"The header {name} must agree with the body.", _MISMATCH)


def mirroring(headers: Headers, schema: Json, arguments: Json) -> Headers:
    """The headers, with those that repeat an argument made anew from what is about to run."""
    mirrored = dict(headers)
    for name, value in _marked(schema, arguments):
        mirrored.pop(name, None)
        if isinstance(value, str | int | float):
            mirrored[name] = _wrapped(value if isinstance(value, str) else json.dumps(value))
    return mirrored


def _marked(schema: Json, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(name := schema.get("x-mcp-header"), str):
        yield _PARAM + name.lower(), value
    for key, inner in member(schema, "properties").items():
        yield from _marked(member(inner), member(value).get(key))


def _wrapped(value: str) -> str:
    is_plain = value.isascii() and value.isprintable() and value == value.strip() and not _WRAPPED.fullmatch(value)
    return value if is_plain else f"=?base64?{base64.b64encode(encodable(value).encode()).decode()}?="


def unwrapped(value: str) -> str:
    """Text that a header cannot hold travels as base64."""
    match = _WRAPPED.fullmatch(value)
    try:
        return (base64.b64decode(match[1], validate=True) if match else value.encode("latin-1")).decode()
    except ValueError:
        raise Refusal(400, "A header holds broken base64, or text that is not UTF-8.", _MISMATCH) from None
