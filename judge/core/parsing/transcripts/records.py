"""A record that holds whole conversations: a request with its response, a span, or a Langfuse trace."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.strict_json import as_text, unwrap
from judge.core.parsing.transcripts.messages import Transcript, is_message

Record = dict[str, Any]

_ID_KEYS = ("conversation_id", "session_id", "thread_id", "custom_id", "traceId", "id")
_INPUTS = ("messages", "input", "conversation", "contents", "gen_ai.input.messages")
_OUTPUTS = ("output", "gen_ai.output.messages")


def transcripts_in(value: Any, line: int) -> Iterator[Transcript]:
    record = {"messages": value} if isinstance(value, list) else fields.expect(value, "The record", dict)
    if isinstance(record.get("observations"), list):
        yield from _of_trace(record, line)
    elif isinstance(record.get("data"), list) and not any(key in record for key in _INPUTS):  # a page of an API
        for each in record["data"]:
            yield from transcripts_in(each, line)
    elif record.get("type") == "SPAN" and not isinstance(unwrap(record.get("input")), list):  # it may be a tool
        yield Transcript(line, skipped=Counter(["SPAN"]))
    elif record.get("type") == "TOOL":
        yield _with_tools(Transcript(line, metadata=_metadata(record)), [record])
    else:
        yield _conversation(record, line)


def _conversation(record: Record, line: int) -> Transcript:
    request = record if "messages" in record else _inner(record, "request", "body", "params", "attributes")
    if isinstance(inner := unwrap(request.get("input")), dict) and "messages" in inner:
        request = inner
    key = next((key for key in _INPUTS if isinstance(request.get(key), list | str)), None)
    if key is None:
        raise BadInput("messages: required, as a list of chat messages.")
    saved = unwrap(request[key])
    if not isinstance(saved, list):
        saved = [{"role": "user", "content": request[key]}]
    transcript = Transcript(line, metadata=_metadata(record))
    system = request.get("system") or request.get("instructions") or request.get("gen_ai.system_instructions")
    transcript.add({"role": "system", "content": system}, "system")
    for index, message in enumerate(saved):
        transcript.add(message, f"{key}[{index}]")
    _add_reply(transcript, _inner(record, "response", "body", "attributes"))
    transcript.tools = tools_in(request)
    return transcript


def _inner(record: Record, *keys: str) -> Record:
    for key in keys:
        record = record[key] if isinstance(record.get(key), dict) else record
    return record


def _add_reply(transcript: Transcript, reply: Any) -> None:
    if isinstance(reply, str):
        transcript.add({"role": "assistant", "content": reply}, "response")
    elif isinstance(reply, list):
        for item in reply:
            transcript.add(item, "response")
    elif is_message(reply):
        transcript.add(reply, "response")
    elif isinstance(reply, dict):
        _add_wrapped_reply(transcript, reply)


def _add_wrapped_reply(transcript: Transcript, reply: Record) -> None:
    choices = reply.get("choices") or reply.get("candidates")
    if isinstance(choices, list):
        first = fields.expect(choices[0], "choices[0]", dict)
        transcript.add(first.get("message") or first.get("content"), "response")
        transcript.skipped.update(["further choice"] * len(choices[1:]))
        return
    for key in (*_OUTPUTS, "message"):
        if inner := unwrap(reply.get(key)):
            before = len(transcript.messages)
            _add_reply(transcript, inner)
            if isinstance(inner, dict) and not is_message(inner) and len(transcript.messages) == before:
                transcript.skipped[key] += 1
            return


def tools_in(request: Record) -> list[Any]:
    """None are given when the list cannot be whole, or each call to a hosted tool would be to an unknown one."""
    tools = fields.optional(request, "tools", list) or fields.optional(request, "functions", list) or []
    for tool in fields.optional(fields.optional(request, "toolConfig", dict) or {}, "tools", list) or []:
        if isinstance(tool, dict) and isinstance(spec := tool.get("toolSpec"), dict):
            tools.append({**spec, "inputSchema": _inner(spec, "inputSchema").get("json")})
    has_hosted = any(isinstance(tool, dict) and not {"name", "function", "custom"} & tool.keys() for tool in tools)
    return [] if has_hosted or request.get("mcp_servers") else tools


def _of_trace(trace: Record, line: int) -> Iterator[Transcript]:
    observations = [fields.expect(each, "observations", dict) for each in trace["observations"]]
    observations.sort(key=lambda each: str(each.get("startTime", "")))
    parents = {str(each.get("parentObservationId")) for each in observations if each.get("parentObservationId")}
    called: set[str] = set()
    rest = Transcript(line, metadata=_metadata(trace))
    for each in observations:
        if each.get("type") == "GENERATION" and each.get("input"):
            yield (generation := _conversation(each, line))
            called |= generation.called
    unseen = [each for each in observations if each.get("name") not in called and str(each.get("id")) not in parents]
    rest.skipped.update("SPAN" for each in unseen if each.get("type") == "SPAN" and each.get("input"))
    if trace.get("input"):
        rest.add({"role": "user", "content": as_text(trace["input"])}, "input")
    yield _with_tools(rest, [each for each in unseen if each.get("type") == "TOOL"])


def _with_tools(transcript: Transcript, observations: list[Record]) -> Transcript:
    """Calls that were recorded only where they ran."""
    for each in observations:
        transcript.add({**each, "type": "tool_use"}, "observations")
    return transcript


def _metadata(record: Record) -> dict[str, str]:
    own = record["metadata"] if isinstance(record.get("metadata"), dict) else {}
    named = {"transcript": next(filter(None, map(record.get, _ID_KEYS)), None)}
    return {key: str(value) for key, value in {**named, **own}.items() if isinstance(value, str | int | float)}
