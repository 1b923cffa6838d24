"""The tools that a server offers, for their descriptions, schemas and annotations. They may differ by caller."""

import secrets
import time
from contextlib import aclosing

from holdshort_client.mcp.tools import listed_in
from holdshort_client.mcp.wire import member
from holdshort_client.review import Json
from judge.core.memo import Cache
from judge.site.mcp.admission import Visit
from judge.site.mcp.headers import METHOD, Headers, version_only
from judge.site.mcp.responder import Refusal, encoded
from judge.site.mcp.upstream import Upstream

_SECONDS_KEPT, _MOST_PAGES = 60, 100
_NO_SUCH_METHOD = -32601
_BYTES_PER_CHARACTER = 6
_known = Cache(32 * 2**20)


async def tools_including(name: str, visit: Visit, headers: Headers, call: Json) -> dict[str, Json]:
    """The client may have listed them long ago, or through another process. Then they are fetched here."""
    tools = _recalled(visit)
    if name not in tools:
        tools = await _fetched(visit, headers, call)
        _remember(visit, tools)
    return tools


def learn_from(visit: Visit, request: Json, message: Json) -> None:
    """Call it with whatever the server sends."""
    if message.get("method") == "notifications/tools/list_changed":
        _remember(visit, {})
    elif request.get("method") == "tools/list" and "result" in message:
        earlier_pages = _recalled(visit) if member(request, "params").get("cursor") else {}
        _remember(visit, earlier_pages | listed_in(message))


def _recalled(visit: Visit) -> dict[str, Json]:
    until, tools = _known.get(_caller(visit), (0, {}))
    return tools if time.monotonic() < until else {}


def _remember(visit: Visit, tools: dict[str, Json]) -> None:
    size = 500 + _BYTES_PER_CHARACTER * len(encoded(tools))
    _known.put(_caller(visit), (time.monotonic() + _SECONDS_KEPT, tools), size)


def _caller(visit: Visit) -> tuple[str | None, ...]:
    return visit.server.url, visit.server.api_key_env, visit.agent, visit.upstream_session


async def _fetched(visit: Visit, headers: Headers, call: Json) -> dict[str, Json]:
    """In the client's name, with the version and the capabilities that it stated."""
    stated = {key: value for key, value in member(call, "params", "_meta").items() if "modelcontextprotocol" in key}
    params: Json = {"_meta": stated} if stated else {}
    headers = {**version_only(headers), METHOD: "tools/list"}
    tools: dict[str, Json] = {}
    for _ in range(_MOST_PAGES):
        page = await _page(visit, headers, params)
        tools |= listed_in(page)
        if not (cursor := member(page, "result").get("nextCursor")):
            break
        params = {**params, "cursor": cursor}
    return tools


async def _page(visit: Visit, headers: Headers, params: Json) -> Json:
    """Only a server that has no list at all is judged without it, since a failure might hide a warning."""
    request = {"jsonrpc": "2.0", "id": f"holdshort-{secrets.token_hex(6)}", "method": "tools/list", "params": params}
    page: Json = {}
    try:
        async with aclosing(Upstream(visit).messages("POST", headers, request)) as messages:
            async for message in messages:
                page = message or {}
        if error := member(page, "error"):
            raise Refusal(502, str(error.get("message")), error.get("code", 0))
    except Refusal as refusal:
        if refusal.error.get("code") != _NO_SUCH_METHOD:
            cause = refusal.error.get("message")
            refusal.error["message"] = f"The call was not sent, since holdshort could not list the tools: {cause}"
            raise
    return page
