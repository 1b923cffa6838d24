"""What the client's tests share."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.checkout import ROOT
from tests.support.gate import RULES
from tests.support.model_server import Raw
from tests.support.server import eventually

CLIENT = ROOT / "client"
SHOP = [sys.executable, str(Path(__file__).with_name("mcp_shop.py"))]
POLICY = {
    "rules": [
        *RULES,
        {"name": "small-refund", "when": 'action == "create_refund" && params.amount <= 500', "verdict": "allow"},
        {"name": "held", "when": 'action.startsWith("held")', "verdict": "review"},
        {"name": "deploy", "when": 'action == "Bash" && params.command == "make deploy"', "verdict": "review"},
        {"name": "no-legal", "point": "handoff", "when": 'has(params.to) && params.to == "legal"', "verdict": "deny"},
        {"name": "held-result", "point": "after_tool_call", "when": 'action == "read_audit"', "verdict": "review"},
    ]
}


class Desk:
    """A reviewer, who sees only what arrived during one test."""

    def __init__(self, server, run_id):
        self.server, self.run_id, self._pool = server, run_id, ThreadPoolExecutor()
        self._before = {review["id"] for review in self._list("")}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for review in self.pending():
            self.server.decide(review, "deny")
        self._pool.shutdown(cancel_futures=True)

    def _list(self, query):
        return self.server.ok("GET", f"/v1/reviews{query}", by="reviewer")["results"]

    def seen(self, point=None):
        """Oldest first."""
        new = [review for review in self._list("") if review["id"] not in self._before]
        return sorted((each for each in new if point in (None, each["point"])), key=lambda each: each["created_at"])

    def pending(self):
        return self._list("?status=pending")

    def next(self, **params):
        return eventually(lambda: [each for each in self.pending() if params.items() <= each["params"].items()])[0]

    def decide(self, verdict, params=None, **more):
        review = self.next(**params or {})
        response = self.server.decide(review, verdict, **more)
        assert response.status_code == 200, response.text
        return review

    def will(self, verdict, params=None, **more):
        """Decides as soon as the call is there."""
        return self._pool.submit(self.decide, verdict, params, **more)


class Inbox(ThreadingHTTPServer):
    """Receives webhooks."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.received.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    def __init__(self, secret):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.secret, self.received, self.url = secret, [], f"http://127.0.0.1:{self.server_port}/"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def decision_on(self, review):
        def found():
            return [each for each in self.received if review["id"].encode() in each[0] and b"review.decided" in each[0]]

        return eventually(found)[0]


def spy_on(gate, monkeypatch):
    """The steps that the gate sends from now on."""
    steps, request = [], gate._transport.request

    def recording(method, path, body=None, **options):
        if path == "/v1/review":
            steps.append(body)
        return request(method, path, body, **options)

    monkeypatch.setattr(gate._transport, "request", recording)
    return steps


def reply(verdict="allow", **more):
    return Raw({"id": "1", "verdict": verdict, "decision": "continue", "reason": "Fine.", "mode": "enforce", **more})
