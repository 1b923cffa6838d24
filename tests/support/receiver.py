"""A server that keeps the notifications sent to it."""

import base64
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET, NEXT_SECRET = (f"whsec_{base64.b64encode(byte * 32).decode()}" for byte in (b"a", b"b"))


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.got, server.status, server.host = [], 200, f"127.0.0.1:{server.server_port}"
        server.retry_after = "0"
        server.notifications = {"webhooks": [{"url": f"http://{server.host}/hook", "secret_env": "HOOK_SECRET"}]}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
