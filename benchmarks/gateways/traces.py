"""Whether a flood of spans slows a live agent, and how fast spans are judged."""

import argparse
import gzip
import http.client
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from statistics import median, quantiles
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.corpus import print_table
from benchmarks.install import Install, new_install
from benchmarks.load.isolation import READ
from benchmarks.server_speed import SETTLING_SECONDS, Line, milliseconds

CALLS_PER_TRACE, SENDERS = 3, 3
# The SDK's largest batch, and one of about 50 MiB.
USUAL, LARGE = 512, 40_000
_TRACE_ID = b"<this trace id>!"


def spans_of_a_trace() -> Iterator[dict[str, Any]]:
    """The attributes of each span of an agent that looks orders up, and then answers."""

    def chat(reply: dict[str, Any]) -> dict[str, Any]:
        said = {"gen_ai.input.messages": messages, "gen_ai.output.messages": [{"role": "assistant", "parts": [reply]}]}
        return {"gen_ai.operation.name": "chat", **said}

    messages = [{"role": "user", "parts": [{"type": "text", "content": "Where are my orders A-0, A-1 and A-2?"}]}]
    for number in range(CALLS_PER_TRACE):
        call = {"id": f"call_{number}", "arguments": {"order_id": f"A-{number}"}}
        result = {"order_id": f"A-{number}", "status": "shipped", "items": ["A blue kettle with a whistle"] * 15}
        ran = {f"gen_ai.tool.call.{key}": value for key, value in {**call, "result": result}.items()}
        yield chat(made := {"type": "tool_call", "name": "get_order", **call})
        yield {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "get_order", **ran}
        read = {"type": "tool_call_response", "id": call["id"], "response": result}
        messages = [*messages, {"role": "assistant", "parts": [made]}, {"role": "tool", "parts": [read]}]
    yield chat({"type": "text", "content": "All three have shipped."})
    yield {"gen_ai.operation.name": "invoke_agent"}


def batches(size: int) -> Iterator[bytes]:
    """Joined protobuf messages are one message, so a batch costs this process next to nothing."""
    request, attributes = ExportTraceServiceRequest(), list(spans_of_a_trace())
    spans, root_id = request.resource_spans.add().scope_spans.add().spans, len(attributes).to_bytes(8)
    for number, own in enumerate(attributes, 1):
        span = spans.add(trace_id=_TRACE_ID, span_id=number.to_bytes(8), start_time_unix_nano=number)
        span.parent_span_id = b"" if span.span_id == root_id else root_id
        for key, value in own.items():
            span.attributes.add(key=key).value.string_value = value if isinstance(value, str) else json.dumps(value)
    trace = request.SerializeToString()
    while True:
        yield gzip.compress(b"".join(trace.replace(_TRACE_ID, os.urandom(16)) for _ in range(size // len(spans))), 1)


@contextmanager
def exporting(port: int, keys: list[str], size: int) -> Iterator[None]:
    """Each key sends batches without pause, unless it is told to wait."""
    done = threading.Event()

    def keep_sending(key: str) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/x-protobuf",
            "Content-Encoding": "gzip",
        }
        bodies = batches(size)
        while not done.is_set():
            connection.request("POST", "/v1/traces", next(bodies), headers)
            with connection.getresponse() as reply:
                if (body := reply.read()) and reply.status != 503:
                    raise SystemExit(f"The server answered {reply.status}: {body!r}")
                done.wait(int(reply.headers.get("Retry-After", 0)))

    with ThreadPoolExecutor(len(keys)) as pool:
        senders = [pool.submit(keep_sending, key) for key in keys]
        try:
            yield
        finally:
            done.set()
    for sender in senders:
        sender.result()


def totals(install: Install) -> list[int]:
    """The spans taken, the spans judged, and the steps found in those."""
    sql = "SELECT COUNT(*), COUNT(*) - COUNT(due_at), (SELECT COUNT(*) FROM gateway_action WHERE mode = 'shadow')"
    with closing(sqlite3.connect(install.folder / "holdshort.sqlite3")) as database:
        return list(database.execute(f"{sql} FROM gateway_receivedspan").fetchone())


def beside(install: Install, keys: list[str], size: int, seconds: float) -> Line:
    reader, reads = install.client(), []
    with exporting(install.port, keys, size) if size else nullcontext():
        before, until = totals(install), time.monotonic() + seconds
        while time.monotonic() < until:
            reads.append(milliseconds(reader.ask, READ))
            time.sleep(0.01)
        rates = [f"{(now - then) / seconds:.0f}" for now, then in zip(totals(install), before, strict=True)]
    return [*(f"{figure:.1f}" for figure in (median(reads), quantiles(reads, n=100)[-1], max(reads))), *rates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="how long each case runs")
    seconds = parser.parse_args().seconds
    with new_install() as install, install.serving():
        keys = [install.run("key", "create", f"sender-{n}", "--role", "agent").strip() for n in range(SENDERS + 1)]
        time.sleep(SETTLING_SECONDS)
        lines: list[Line] = [
            ["No spans", *beside(install, [], 0, seconds)],
            [f"{SENDERS} agents export {USUAL} at a time", *beside(install, keys[1:], USUAL, seconds)],
            ["Their backlog is judged", *beside(install, [], 0, seconds)],
            [f"One exports {LARGE:,} at a time", *beside(install, keys[:1], LARGE, seconds)],
        ]
    header = ("", "Its median ms", "Its p99", "Its longest", "Spans taken a second", "Spans judged", "Steps judged")
    print_table("A live agent, beside spans that are sent without pause", header, lines)


if __name__ == "__main__":
    main()
