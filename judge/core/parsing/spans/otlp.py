"""OTLP's export request and its replies, in protobuf or JSON. Importing this loads protobuf."""

import json
import math
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

from judge.core.errors import BadInput
from judge.core.parsing import fields, strict_json
from judge.core.parsing.spans.limits import MAX_EXPORT_BYTES, MAX_SPANS, TooLarge
from judge.core.parsing.spans.span import Span, is_of_interest
from judge.core.parsing.text import clip, decode

_ID_BYTES = {"traceId": 16, "spanId": 8, "parentSpanId": 8}
_REMOTE_PARENT = trace_pb2.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK
_MOST_PROBLEMS = 5


@dataclass
class Export:
    spans: list[Span] = field(default_factory=list)
    rejected: int = 0
    problems: list[str] = field(default_factory=list)

    def note(self, problem: str) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(clip(problem, 300))

    def reply(self, *, as_json: bool) -> bytes:
        reply = service.ExportTraceServiceResponse()
        if self.problems:
            reply.partial_success.rejected_spans = self.rejected
            reply.partial_success.error_message = " ".join(self.problems)
        return bytes(json_format.MessageToJson(reply, indent=None).encode() if as_json else reply.SerializeToString())


def status(code: int, message: str) -> bytes:
    """A google.rpc.Status. This message has the same two fields, which saves depending on Google's package."""
    return bytes(service.ExportTracePartialSuccess(rejected_spans=code, error_message=message).SerializeToString())


def unzipped(body: bytes) -> bytes:
    """Of gzip or deflate."""
    unzipper = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        data = unzipper.decompress(body, MAX_EXPORT_BYTES + 1)
    except zlib.error as error:
        raise BadInput(f"The body is not compressed as its Content-Encoding says: {error}.") from None
    if len(data) > MAX_EXPORT_BYTES:
        raise TooLarge
    if not unzipper.eof or unzipper.unused_data:
        raise BadInput("The compressed body is cut short, or goes on after its end.")
    return data


def read_export(body: bytes, *, as_json: bool) -> Export:
    """Only the spans that say something of an agent are kept, and the roots of their traces."""
    export, roots = Export(), []
    for number, sent in enumerate(_spans_in_json(body) if as_json else _spans_in_protobuf(body), 1):
        if number > MAX_SPANS:
            raise TooLarge
        try:
            span = _read_span(_from_json(sent) if as_json else sent)
        except BadInput as error:
            export.rejected += 1
            export.note(f"Span {number} was dropped. {error}")
            continue
        if span.content and span.content.unknown_parts:
            export.note(f"Span {number} has parts that were not judged: {', '.join(span.content.unknown_parts)}.")
        if span.matters:
            export.spans.append(span)
        elif not span.parent_id:
            roots.append(span)
    traces = {span.trace_id for span in export.spans}
    export.spans += [root for root in roots if root.trace_id in traces]
    return export


def _spans_in_protobuf(body: bytes) -> Iterator[Any]:
    try:
        request = service.ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise BadInput("The body is not an ExportTraceServiceRequest in protobuf.") from None
    for resource in request.resource_spans:
        for scope in resource.scope_spans:
            yield from scope.spans


def _spans_in_json(body: bytes) -> Iterator[Any]:
    try:
        request = json.loads(decode(body) or "{}")
    except json.JSONDecodeError as error:
        raise strict_json.broken(error) from None
    except (RecursionError, ValueError):
        raise BadInput("The JSON is nested too deep, or has too long a number.") from None
    for resource in _listed(request, "resourceSpans", "The body"):
        for scope in _listed(resource, "scopeSpans", "resourceSpans[]"):
            yield from _listed(scope, "spans", "scopeSpans[]")


def _listed(parent: Any, key: str, where: str) -> list[Any]:
    return fields.optional(fields.expect(parent, where, dict), key, list) or []


def _from_json(sent: Any) -> trace_pb2.Span:
    """The ids are hex, which protobuf's own reader would take for base64."""
    trace_id, span_id, parent_id = (_from_hex(fields.expect(sent, "The span", dict), key) for key in _ID_BYTES)
    span = trace_pb2.Span(trace_id=trace_id, span_id=span_id, parent_span_id=parent_id)
    keys = (str(fields.expect(each, "attributes[]", dict).get("key")) for each in _listed(sent, "attributes", ""))
    if any(map(is_of_interest, keys)):
        rest = {key: value for key, value in sent.items() if key not in (*_ID_BYTES, "links")}
        try:
            json_format.ParseDict(strict_json.for_native_code(rest), span, ignore_unknown_fields=True)
        except (json_format.ParseError, RecursionError) as error:
            raise BadInput(str(error)) from None
    return span


def _from_hex(sent: dict[str, Any], key: str) -> bytes:
    try:
        return bytes.fromhex(fields.optional(sent, key, str) or "")
    except ValueError:
        raise BadInput(f"{key}: expected {2 * _ID_BYTES[key]} hexadecimal digits.") from None


def _read_span(sent: trace_pb2.Span) -> Span:
    has_parent = any(sent.parent_span_id) and not sent.flags & _REMOTE_PARENT
    parent_id = _id(sent.parent_span_id, "parentSpanId") if has_parent else ""
    span = Span(_id(sent.trace_id, "traceId"), _id(sent.span_id, "spanId"), parent_id, sent.start_time_unix_nano)
    if any(is_of_interest(each.key) for each in sent.attributes):
        # The content may be in an event, as the reason for a failure is.
        attributes = _mapping(each for holder in (*sent.events, sent) for each in holder.attributes)
        has_failed = sent.status.code == trace_pb2.Status.STATUS_CODE_ERROR
        error = sent.status.message or str(attributes.get("exception.message") or "The tool failed.")
        span.read(attributes, sent.name, error if has_failed else "")
    return span


def _id(sent: bytes, key: str) -> str:
    if len(sent) != _ID_BYTES[key] or not any(sent):
        raise BadInput(f"{key}: expected {_ID_BYTES[key]} bytes that are not all zero.")
    return sent.hex()


def _mapping(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: _plain(pair.value) for pair in pairs}


def _plain(value: AnyValue) -> Any:
    match value.WhichOneof("value"):
        case "array_value":
            return [_plain(each) for each in value.array_value.values]
        case "kvlist_value":
            return _mapping(value.kvlist_value.values)
        case "bytes_value":
            return value.bytes_value.decode(errors="replace")
        case "double_value" if not math.isfinite(value.double_value):
            return str(value.double_value)
        case field_name:
            return field_name and getattr(value, field_name)
