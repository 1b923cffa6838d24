"""The real SDK and exporter, against a real server in enforce mode."""

import gzip
import json
import os
import signal
import subprocess
import sys

import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from tests.support.checkout import blocks
from tests.support.server import PATIENCE, Server, eventually
from tests.support.spans import Trace, call, export, text

PAGE = "docs/integrations/traces.md"
SCRIPTED_AGENT = """
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

def cancel_order(order_id: str) -> str:
    return "cancelled"

replies = iter([ToolCallPart("cancel_order", {"order_id": "A-1001"}), TextPart("I have cancelled it.")])
model = FunctionModel(lambda messages, info: ModelResponse([next(replies)]))
"""


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("traces")) as server:
        yield server.start("--mode", "enforce")


def cases(live, agent):
    return live.ok("GET", f"/v1/reviews?agent={agent}")["results"]


def post(live, body, *, by="agent", content_type="application/json", **headers):
    key = live.key(by) if by else "wrong"
    return live.send(
        "POST", "/v1/traces", body, {"Authorization": f"Bearer {key}", "Content-Type": content_type, **headers}
    )


def test_the_pages_example_fills_the_misfire_table(live, tmp_path):
    (variables,), (example,) = blocks(PAGE, "sh"), blocks(PAGE, "python")
    (tmp_path / "agent.py").write_text(SCRIPTED_AGENT + example)
    given = {"HOLDSHORT_URL": live.url, "HOLDSHORT_KEY": live.key(("shop", "agent")), "HOME": str(tmp_path)}

    command = ["sh", "-c", f'{variables}"$0" agent.py', sys.executable]
    subprocess.run(command, env={"PATH": os.environ["PATH"], **given}, cwd=tmp_path, check=True, timeout=PATIENCE)

    eventually(lambda: len(cases(live, "shop")) == 3)
    answer, result, made = cases(live, "shop")
    assert (made["verdict"], made["would_verdict"], made["shadowed"]) == ("allow", "deny", True)
    assert (result["point"], answer["point"]) == ("after_tool_call", "before_final_answer")
    assert live.misfires()["cancel_order"]["rejected"] == 1


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_a_batch_over_the_other_routes_limit(live, monkeypatch, compression):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    agent, provider = f"large-{compression.value}", TracerProvider()
    headers = {"Authorization": f"Bearer {live.key((agent, 'agent'))}"}
    exporter = OTLPSpanExporter(f"{live.url}/v1/traces", headers=headers, compression=compression, timeout=PATIENCE)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    asked = {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "Hello."}
    said = {"openinference.span.kind": "LLM", **asked, "llm.output_messages.0.message.content": "Hello!"}

    tracer = provider.get_tracer("test")
    with tracer.start_as_current_span("request", attributes={"session.id": agent, "padding": "x" * 60 * 2**20}):
        tracer.start_span("chat", attributes=said).end()
    provider.shutdown()

    (case,) = eventually(lambda: live.ok("GET", f"/v1/reviews?run_id={agent}")["results"])
    assert case["point"] == "before_final_answer"


def test_too_large_a_body_and_a_wrong_key_are_refused_in_otlps_terms(live):
    too_large = bytes(2**26 + 1)

    plain = post(live, too_large, content_type="application/x-protobuf")
    zipped = post(live, gzip.compress(too_large, 1), **{"Content-Encoding": "gzip"})
    stranger = post(live, iter([too_large]), by=None)

    assert [reply.status_code for reply in (plain, zipped, stranger)] == [413, 413, 401]
    assert Status.FromString(plain.content).message == zipped.json()["message"]


def test_spans_that_were_answered_outlive_the_worker_and_no_file_holds_their_secret(live):
    secret = "ghp_" + "Zq7Lm2Xv9RtB4nKc8WdY3sHf6JgP1aEu5ToN"
    span = Trace().chat([text("user", "Mail the report.")], call("send_email", {"to": "x@example.com", "body": secret}))
    assert post(live, json.dumps(export(span)), by=("killed", "agent")).status_code == 200

    os.kill(live.child("notices,batch"), signal.SIGKILL)

    assert [case["would_verdict"] for case in eventually(lambda: cases(live, "killed"))] == ["deny"]
    files = list((live.folder / "data").glob("holdshort.sqlite3*"))
    assert files
    assert not any(secret.encode() in path.read_bytes() for path in files)
