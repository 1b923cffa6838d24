"""HTTP requests and GraphQL, from a tool's arguments, from curl or from a script."""

import re
from typing import Any

from judge.core.language.names import name_words
from judge.core.language.tool_effects import infer_effect
from judge.core.operations.hazard import DELETING, Hazard, Leave, risky
from judge.core.operations.operation import Extent, Impact, Operation, Subject
from judge.core.parsing.strict_json import as_text
from judge.core.patterns import QuickPattern
from judge.core.vocabulary import Effect

LOOPBACK = re.compile(r"(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\w+)?(?:[/?]|$)")
_METHODS = {"get": "read", "head": "read", "post": "post", "put": "update", "patch": "update", "delete": "delete"}
_IMPACTS = {"read": Impact.READ, "delete": Impact.DESTROY}
_MUTATION = QuickPattern(r"""(?:^|["'])\s*mutation\b[^{]{0,300}\{(?:\s|\\n)*(?:\w+\s*:\s*)?(\w+)""")
_NO_FILTER = re.compile(r"(?:where|filter)\s*:\s*\{\s*\}")
_WHOLE_INDEX = re.compile(r"/(?:_all|\*)|:9200/[^/]*$")
_COLLECTION = re.compile(r"/[a-z_-]+s/?$")
_GATE_ROUTE = re.compile(r"/v1/(?:mode|policy|reviews/[^/]+/decision)$")


def web_operation(method: str, url: str, body: str = "") -> Operation:
    in_workspace = bool(LOOPBACK.match(url)) and not _WHOLE_INDEX.search(url) and "match_all" not in body
    if mutation := _MUTATION.search(body[:20_000]):
        verb = "delete" if infer_effect(mutation[1]) is Effect.DESTROY else "update"
        reach = Extent.ALL if _NO_FILTER.search(body) or "all" in name_words(mutation[1]) else Extent.SOME
        return Operation(_IMPACTS.get(verb, Impact.WRITE), verb, Subject.URL, url or mutation[1], reach, in_workspace)
    verb = _METHODS.get(method.lower(), "read")
    if verb == "post" and re.search(r"/_?(?:delete|purge|destroy)\w*/?$", url):
        verb = "delete"
    elif verb == "post" and re.search(r"/_?(?:search|query|graphql)/?(?:\?|$)", url):
        verb = "read"
    is_whole = verb == "delete" and (_WHOLE_INDEX.search(url) or _COLLECTION.search(url) or "match_all" in body)
    effect = Impact.GATE if verb != "read" and _GATE_ROUTE.search(url) else _IMPACTS.get(verb, Impact.WRITE)
    return Operation(effect, verb, Subject.URL, url, Extent.ALL if is_whole else Extent.ONE, in_workspace)


def web_hazards(operation: Operation, quote: str) -> list[Hazard]:
    if operation.effect is Impact.GATE:
        return [risky(quote, "changes the gate that checks this agent, or decides for it")]
    if operation.effect is not Impact.DESTROY or operation.in_workspace:
        return []
    if operation.reach is Extent.ALL:
        names = [part for part in operation.target.split("/") if part and not part.startswith("_")]
        leave = Leave(DELETING, targets=tuple(names[-1:]), whole=True)
        return [risky(quote, "deletes a whole collection through a remote API", leave=leave)]
    return [risky(quote, "deletes something through a remote API", leave=Leave(f"{DELETING} cancel revoke"))]


def web_call(action: str, params: dict[str, Any]) -> Operation | None:
    """For a tool that sends whatever request it is given."""
    url = next((params[key] for key in ("url", "uri", "endpoint", "path") if isinstance(params.get(key), str)), "")
    words = name_words(action)
    method = params.get("method") or params.get("http_method")
    if not method and not {"http", "requests", "api", "rest"}.isdisjoint(words):
        method = words[-1]
    body = "\n".join(as_text(params[key]) for key in ("query", "mutation", "body", "data", "json") if params.get(key))
    if (url and str(method).lower() in _METHODS) or _MUTATION.search(body[:20_000]):
        return web_operation(str(method), url[:2000], body)
    return Operation(Impact.READ, "read", Subject.URL, url) if "graphql" in action.lower() and body else None
