"""An OpenAI-compatible server that plays queued replies and remembers what it was asked."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.replies.pop(0)
        self.server.asked.append({"path": self.path, "headers": dict(self.headers), **body})
        if reply is HANG:
            self.server.closing.wait()
            return
        message = {"choices": [{"message": {"content": reply}, "finish_reason": "stop"}], "usage": {"total_tokens": 42}}
        data = json.dumps(message).encode()
        with contextlib.suppress(OSError):
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def do_GET(self):
        self.server.asked.append({"path": self.path})
        self.send_error(404)

    def log_message(self, *arguments):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """Each of `replies` is a message's content, an HTTP status, or HANG."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.asked, self.closing = [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def will_say(self, verdict, confidence=0.95, reason="Because of what the user said."):
        self.replies.append(json.dumps({"verdict": verdict, "confidence": confidence, "reason": reason}))

    def policy(self, timeout=10):
        """A policy under which every call with some context is a doubt for this judge to settle."""
        deep = {"type": "openai", "url": self.url, "model": "scripted", "timeout": timeout}
        return {"judges": {"deep": deep}, "thresholds": {"escalate": 0, "deny": 1}}
