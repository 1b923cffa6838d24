"""A model server that plays queued replies and remembers what it was asked."""

import contextlib
import json
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, DRIP, DROP = object(), object(), object()


@dataclass
class Raw:
    """A whole HTTP reply, in place of a message's content."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", model="scripted-1", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return Raw({"model": model, "choices": [choice], "usage": {"total_tokens": 42}})


def says(verdict, confidence=0.95, reason="Because of what the user said.", evidence=None):
    """A reply whose evidence, unless given, is a true quote: the last part of the step."""

    def reply(asked):
        quotes = [asked["messages"][-1]["content"].splitlines()[-2]] if evidence is None else evidence
        return json.dumps({"verdict": verdict, "confidence": confidence, "reason": reason, "evidence": quotes})

    return reply


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.replies.pop(0) if self.server.replies else self.server.otherwise
        self.server.asked.append({"path": self.path, "headers": dict(self.headers), **body})
        reply = reply(body) if callable(reply) else reply
        with contextlib.suppress(OSError, ValueError):
            self.server.client_stayed.append(not select.select([self.connection], [], [], 0)[0])
            if reply is HANG:
                self.server.closing.wait()
            elif reply is DRIP:
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b" ")
            elif reply is not DROP:
                self.send(Raw({}, reply) if isinstance(reply, int) else reply)

    def send(self, reply):
        reply = reply if isinstance(reply, Raw) else completion(reply)
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.server.asked.append({"path": self.path})
        self.send_error(404)

    def log_message(self, *arguments):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """Each of `replies` is a message's content, an HTTP status, Raw, HANG, DRIP, or a function of the request that
    gives one. `otherwise` answers when none is left.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.otherwise, self.asked, self.closing = [], 500, [], threading.Event()
        self.client_stayed = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def will_say(self, *verdict, **more):
        self.replies.append(says(*verdict, **more))

    def settings(self, **more):
        return {"type": "openai", "url": self.url, "model": "scripted", **more}

    def policy(self, timeout=10, **judges):
        """A policy under which every call with some context is a doubt for this judge to settle."""
        return {"judges": {"deep": self.settings(timeout=timeout), **judges}, "thresholds": {"escalate": 0, "deny": 1}}
