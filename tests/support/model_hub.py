"""As much of Hugging Face's API as a download uses, on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hub(ThreadingHTTPServer):
    """It has one repository, acme/judge, which holds `files`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests, self.revision, self.gated = {}, [], "a" * 40, False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    @property
    def downloads(self):
        return [path.split("/", 5)[5] for method, path in self.requests if method == "GET" and "/resolve/" in path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append((self.command, path))
        content = hub.files.get(path.removeprefix(f"/acme/judge/resolve/{hub.revision}/"))
        if path == "/api/models/acme/judge":
            siblings = [{"rfilename": name} for name in hub.files]
            self._reply(200, json.dumps({"id": "acme/judge", "sha": hub.revision, "siblings": siblings}).encode())
        elif content is None:
            self._reply(401, b"{}", {"X-Error-Code": "RepoNotFound"})
        elif hub.gated:
            self._reply(401, b"{}", {"X-Error-Code": "GatedRepo"})
        else:
            self._reply(200, content, {"X-Repo-Commit": hub.revision, "ETag": hashlib.sha256(content).hexdigest()})

    do_HEAD = do_GET

    def _reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
