import gzip
import json
import zlib

import pytest
from django.db import OperationalError
from django.test import Client
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

from judge.gateway.models import Review
from judge.gateway.models.traces import ReceivedSpan
from judge.gateway.storage.payloads import sent_request
from tests.support.gate import NASTY
from tests.support.spans import Trace, call, export, recorded, text

JSON, PROTOBUF = "application/json", "application/x-protobuf"
ASKED = [text("user", "Where is my order A-1001?")]


@pytest.fixture
def post(gate):
    def send(body, content_type=JSON, by="agent", **headers):
        headers |= {"Authorization": f"Bearer {gate.key(by)}"} if by else {}
        return Client().generic("POST", "/v1/traces", body, content_type, headers=headers, CONTENT_TYPE=content_type)

    return send


def message_of(response, status, content_type):
    assert (response.status_code, response["Content-Type"]) == (status, content_type)
    return response.json()["message"] if content_type == JSON else Status.FromString(response.content).message


@pytest.mark.parametrize(("encoding", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_batch_with_structured_messages_and_ids_in_capitals(post, work, encoding, compress):
    said = {"gen_ai.input.messages": ASKED, "gen_ai.output.messages": [call("pay", {"amount": 5})]}
    span = Trace().span({"gen_ai.operation.name": "chat", **said}, traceId="AB" * 16, futureField=1)

    response = post(compress(json.dumps(export(span)).encode()), content_encoding=encoding)
    work()

    assert (response.status_code, response.json()) == (200, {})
    step = sent_request(Review.objects.get())
    assert (step.params, step.metadata) == ({"amount": 5}, {"trace_id": "ab" * 16})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"traceId": "q83vASNFZ4mrze8BI0VniQ=="}, "traceId"),
        ({"spanId": "00" * 8}, "spanId"),
        ({"startTimeUnixNano": "soon"}, "startTimeUnixNano"),
        ({"attributes": 7}, "attributes"),
        ({"gen_ai.input.messages": '[{"role": "us'}, "gen_ai.input.messages: Broken JSON"),
        ({"gen_ai.output.messages": [{"role": "wizard"}]}, "role"),
        ({"gen_ai.output.messages": [call("x" * 201)]}, "name"),
        ({"gen_ai.output.messages": [call(" ")]}, "name"),
        ({"gen_ai.input.messages": [text("user", "x" * 2**22)]}, "4 MB"),
    ],
)
def test_a_malformed_span_is_named_and_the_rest_are_judged(send, work, damage, cause):
    trace = Trace()
    fine = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": ASKED}
    bad = trace.span(fine | damage) if "." in next(iter(damage)) else trace.span(fine) | damage

    reply = send(bad, trace.chat(ASKED, call("get_order")))["partialSuccess"]
    work()

    assert reply["rejectedSpans"] == "1"
    assert cause in reply["errorMessage"]
    assert Review.objects.get().name == "get_order"


@pytest.mark.parametrize("definitions", ['[{"type": "function", "na', [7], 7])
def test_odd_instructions_and_unreadable_definitions_lose_no_step(send, work, definitions):
    said = {"gen_ai.input.messages": ASKED, "gen_ai.output.messages": [call("get_order")]}
    odd = {"gen_ai.tool.definitions": definitions, "gen_ai.system_instructions": '{"persona": "kind"}'}

    reply = send(Trace().span(said | odd))["partialSuccess"]
    work()

    assert reply == {"errorMessage": "Span 1 has parts that were not judged: gen_ai.tool.definitions."}
    assert sent_request(Review.objects.get()).conversation.said_by("system") == ['{"persona": "kind"}']


def test_protobuf_is_answered_in_protobuf(post):
    request = service.ExportTraceServiceRequest()
    request.resource_spans.add().scope_spans.add().spans.add(trace_id=b"short", span_id=b"12345678")

    response = post(request.SerializeToString(), PROTOBUF)

    assert response["Content-Type"] == PROTOBUF
    assert service.ExportTraceServiceResponse.FromString(response.content).partial_success.rejected_spans == 1


def test_odd_text_a_huge_result_and_an_unknown_part_lose_no_step(send, work):
    trace = Trace(**{"session.id": NASTY * 100, "user.id": NASTY})
    chat = trace.chat([text("user", NASTY), {"role": "user", "parts": [{"type": "hologram"}]}], call(NASTY, id=NASTY))

    reply = send(chat, Trace().tool("read_file", result="x " * 2**22))
    work()

    assert reply == {"partialSuccess": {"errorMessage": "Span 1 has parts that were not judged: hologram."}}
    assert sorted(review.name for review in Review.objects.all()) == [NASTY, "read_file", "read_file"]


@pytest.mark.parametrize("content_type", [JSON, PROTOBUF])
def test_refusals_are_in_the_requests_encoding(post, monkeypatch, content_type):
    def refused(status, body=b"", **options):
        return message_of(post(body, content_type, **options), status, content_type)

    assert "Bearer" in refused(401, by=None)
    assert "role" in refused(403, by="reviewer")
    assert ("JSON" if content_type == JSON else "protobuf") in refused(400, b"nonsense")
    assert "compressed" in refused(400, b"nonsense", content_encoding="gzip")
    assert "cut short" in refused(400, gzip.compress(b"{}")[:-4], content_encoding="gzip")
    assert "Content-Encoding" in refused(415, content_encoding="br")
    assert "64 MiB" in refused(413, gzip.compress(bytes(2**26 + 1), 1), content_encoding="gzip")

    def fail(*arguments):
        raise OperationalError

    monkeypatch.setattr("judge.api.views.traces.receive", fail)
    assert "database" in refused(503)


@pytest.mark.parametrize("body", ["[]", '{"resourceSpans": 1}', '{"resourceSpans": [1]}', "[" * 10**5, "1" * 10**4])
def test_json_of_another_shape_is_refused(post, body):
    assert message_of(post(body), 400, JSON)
    assert "Content-Type" in message_of(post(body, "text/plain"), 415, JSON)


def test_a_full_backlog_turns_only_its_own_agent_away_and_only_for_now(post, send, work, monkeypatch):
    monkeypatch.setattr("judge.gateway.traces.receiving.MOST_WAITING", 1)
    send(Trace().tool("get_order"))

    refused = post("{}")

    assert (refused.status_code, refused["Retry-After"]) == (503, "5")
    assert post("{}", by=("other", "agent")).status_code == 200
    work()
    assert post("{}").status_code == 200


def test_other_spans_are_not_stored(send):
    trace = Trace()

    assert (
        send(trace.span({"http.route": "/"}), trace.span({"gen_ai.operation.name": "embeddings"}), trace.root()) == {}
    )
    assert not ReceivedSpan.objects.exists()


def test_spans_without_content_are_counted_once_on_the_connect_page(send, work, signed_in):
    trace, outline = Trace(), [{"role": "assistant", "parts": [{"type": "tool_call", "name": "cancel_order"}]}]
    empty = [
        *recorded("openinference-hidden"),
        trace.chat([{"role": "user", "parts": [{"type": "text"}]}], *outline),
        trace.tool("cancel_order", None, None),
        trace.span({"gen_ai.system": "openai", "gen_ai.request.model": "m"}),
    ]
    assert "had no content" not in signed_in().get("/connect").text

    for _ in range(2):
        send(*empty, *empty)
        work()

    page = signed_in().get("/connect").text
    assert "5 spans from agent had no content" in page
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT" in page
    assert not Review.objects.exists()
