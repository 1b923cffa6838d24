import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import Server, eventually

PRODUCTION = {"HOLDSHORT_TLS_PROXY": "1", "HOLDSHORT_PUBLIC_URL": "https://gate.example.com"}


def test_metrics_are_the_same_whichever_process_answers(live):
    def counted():
        reply = httpx.get(
            f"{live.url}/metrics", headers={"Authorization": f"Bearer {live.key('ops')}"}, trust_env=False
        )
        samples = (sample for family in text_string_to_metric_families(reply.text) for sample in family.samples)
        return sum(sample.value for sample in samples if sample.name == "holdshort_reviews_total")

    headers = {"Authorization": f"Bearer {live.key('agent')}"}
    before = counted()
    for _ in range(20):
        httpx.post(f"{live.url}/v1/review", json={"action": "get_order"}, headers=headers, trust_env=False)

    assert {counted() for _ in range(10)} == {before + 20}


def test_the_rate_limit_is_shared_by_the_web_processes(live):
    headers = {"Authorization": f"Bearer {live.key(('eager', 'agent'))}"}
    live.set_policy(limits={"requests_per_minute": 5})
    eventually(lambda: time.time() % 60 < 35)  # the allowance is renewed on the minute

    replies = [
        httpx.post(f"{live.url}/v1/review", json={"action": "x"}, headers=headers, trust_env=False) for _ in range(30)
    ]

    live.set_policy()
    statuses = [reply.status_code for reply in replies]
    # A new minute may begin in between.
    assert statuses[:5] == [200] * 5
    assert statuses.count(429) >= 20
    assert statuses.count(200) == 5 or any(reply.headers.get("Retry-After") == "60" for reply in replies)


def test_the_doctor_finds_a_healthy_install_healthy_and_names_a_dead_judge(live, model):
    assert "fail" not in live.run("doctor", "--wait", 60).stdout
    live.set_policy(judges={"deep": model.settings()})

    report = live.run("doctor", "--wait", 60, status=1).stdout

    live.set_policy()
    assert "fail  deep judge   No verdict: it answered HTTP 500" in report


def test_the_doctor_says_what_to_start(server):
    assert "Migrations to apply" in server.run("doctor", status=1).stdout
    server.key("agent")

    assert "holdshort worker --queues live,notices,batch" in server.run("doctor", "--wait", 0, status=1).stdout


def test_the_doctor_names_a_short_key_and_a_budget_that_no_step_fits(tmp_path, model):
    with Server(tmp_path, HOLDSHORT_SECRET_KEY="KEY") as server:
        server.set_policy(judges={"deep": model.settings(context_tokens=500)})

        report = server.run("doctor", "--wait", 0, status=1).stdout

    assert "short enough to guess" in report
    assert "Raise judges.deep.context_tokens" in report


@pytest.mark.parametrize(("variable", "scheme"), [("DATABASE", "postgresql"), ("REDIS", "redis")])
def test_a_url_with_a_bare_sign_in_its_password_is_refused_without_repeating_it(tmp_path, variable, scheme):
    with Server(tmp_path, **{f"HOLDSHORT_{variable}_URL": f"{scheme}://me:Sec/r#t@127.0.0.1:1/db"}) as server:
        complaint = server.run("doctor", status=2).stderr

    assert (f"HOLDSHORT_{variable}_URL: not a URL" in complaint, "Sec" in complaint) == (True, False)


def test_the_documented_production_settings_pass_djangos_deployment_check(tmp_path):
    manage = [sys.executable, Path(__file__).parents[2] / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]

    done = subprocess.run(manage, env=Server(tmp_path, **PRODUCTION).environment, capture_output=True, text=True)

    assert (done.stderr, done.stdout) == ("", "System check identified no issues (0 silenced).\n")


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        request = ExportLogsServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        scopes = (scope for resource in request.resource_logs for scope in resource.scope_logs)
        self.server.events += [record for scope in scopes for record in scope.log_records]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def test_in_production_reviews_go_to_the_json_log_and_to_opentelemetry(tmp_path, model):
    collector = HTTPServer(("127.0.0.1", 0), Collector)
    collector.events = []
    threading.Thread(target=collector.serve_forever, daemon=True).start()
    variables = {
        "HOLDSHORT_LOG_FORMAT": "json",
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
        "OTEL_BLRP_SCHEDULE_DELAY": "50",
    }
    with Server(tmp_path, **PRODUCTION, **variables) as server:
        server.start("--mode", "enforce").set_policy(judges={"deep": model.settings()})
        review = server.ask(action="send_email", call_id="c-1")
        server.wait_for("review by human")
        server.decide(review, "deny")
        server.wait_for("deny by human")
        eventually(lambda: sum('"holdshort"' in str(event) for event in collector.events) == 3)

        assert server.send("GET", "/sign-in", b"", {}).status_code == 301
        assert server.send("GET", "/sign-in", b"", {"X-Forwarded-Proto": "https"}).status_code == 200
    collector.shutdown()

    lines = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert sorted(line["level"] for line in lines if line.get("review_id") == review["id"]) == ["info"] * 3 + [
        "warning"
    ]
    attributes = {each.key: each.value.string_value for each in collector.events[0].attributes}
    assert {event.event_name for event in collector.events} == {"gen_ai.evaluation.result"}
    assert (attributes["holdshort.review.id"], attributes["gen_ai.tool.call.id"]) == (review["id"], "c-1")


def test_erasing_leaves_no_trace_in_the_database_files(server):
    server.start()
    for text in ("Quillfeather", "Quillfeather again"):
        messages = [{"role": "user", "content": f"I am {text}. " * 500}]
        server.ask(
            action="delete_user", params={"name": text}, messages=messages, run_id="r", metadata={"customer": "7"}
        )

    assert "would be erased: 2" in server.run("erase", "customer=7", "--dry-run").stdout
    assert "Requests erased: 2" in server.run("erase", "customer=7").stdout

    assert not any(b"Quillfeather" in file.read_bytes() for file in (server.folder / "data").glob("*.sqlite3*"))
    assert "KEY=VALUE" in server.run("erase", "customer", status=2).stderr
