"""The route that an OpenTelemetry exporter calls."""

import json
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import APIException
from rest_framework.request import Request

from judge.api import schema
from judge.api.access import KeyedView
from judge.core.parsing.spans.limits import TooLarge
from judge.core.parsing.text import clip
from judge.gateway.access import roles
from judge.gateway.traces.receiving import is_backlog_full, receive

JSON, PROTOBUF = "application/json", "application/x-protobuf"
# The gRPC code that goes with each status. Any other is INVALID_ARGUMENT.
_CODES = {401: 16, 403: 7, 405: 12, 413: 8, 503: 14}
_INVALID_ARGUMENT = 3


class _Refusal(APIException):
    def __init__(self, status: int, code: str, message: str, *, wait: int | None = None) -> None:
        super().__init__(message, code)
        self.status_code, self.wait = status, wait


def is_protobuf(content_type: str) -> bool:
    return content_type.partition(";")[0].strip().lower() == PROTOBUF


def refusal(status: int, error: dict[str, dict[str, str]], content_type: str) -> tuple[str, bytes]:
    """The type and body of OTLP's error, in the request's encoding. In JSON, it has the usual `error` too."""
    code, message = _CODES.get(status, _INVALID_ARGUMENT), error["error"]["message"]
    if not is_protobuf(content_type):
        return JSON, json.dumps({"code": code, "message": message, **error}).encode()
    from judge.core.parsing.spans import otlp

    return PROTOBUF, otlp.status(code, message)


class TracesView(KeyedView):
    roles = roles.MAY_ASK

    def check_throttles(self, request: Request) -> None:
        """Spans must not use up the allowance of the key's live requests. Their backlog is what limits them."""

    @extend_schema(
        operation_id="export_traces",
        summary="Export spans, to be judged in shadow",
        tags=["Agents"],
        request={JSON: OpenApiTypes.OBJECT},
        responses={
            200: OpenApiResponse(OpenApiTypes.OBJECT, "`partialSuccess` counts the spans that could not be read."),
            **dict.fromkeys((400, 401, 403, 413, 415, 503), schema.Failure),
        },
    )
    def post(self, request: Request) -> HttpResponse:
        """OTLP over HTTP: JSON or `application/x-protobuf`, of at most 64 MiB unzipped."""
        from judge.core.parsing.spans import otlp

        as_json = not is_protobuf(request.content_type)
        is_zipped = self._check_format(request)
        if is_backlog_full(self.key.name):
            raise _Refusal(503, "backlog_full", "Too many of this agent's spans wait to be judged. Try again.", wait=5)
        body = request.read()  # `body` stops at 4 MB
        try:
            export = otlp.read_export(otlp.unzipped(body) if is_zipped and body else body, as_json=as_json)
        except TooLarge as error:
            raise _Refusal(413, "too_large", str(error)) from None
        receive(self.key, export.spans)
        return HttpResponse(export.reply(as_json=as_json), content_type=JSON if as_json else PROTOBUF)

    def _check_format(self, request: Request) -> bool:
        """Returns whether the body is compressed."""
        kind = request.content_type.partition(";")[0].strip().lower()
        if kind not in (JSON, PROTOBUF):
            raise _Refusal(415, "unsupported", f"Content-Type: expected {PROTOBUF} or {JSON}; got {clip(kind)!r}.")
        encoding = request.headers.get("Content-Encoding", "identity").strip().lower()
        if encoding not in ("identity", "gzip", "deflate"):
            raise _Refusal(415, "unsupported", f"Content-Encoding: expected gzip or deflate; got {clip(encoding)!r}.")
        return encoding != "identity"

    def handle_exception(self, exc: Exception) -> Any:
        usual = super().handle_exception(exc)
        content_type, body = refusal(usual.status_code, usual.data, self.request.content_type)
        return HttpResponse(body, status=usual.status_code, headers={**usual.headers, "Content-Type": content_type})
