"""Slack on loopback: the Web API with its tokens, scopes and limits, and Socket Mode."""

import hmac
import itertools
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.checkout import blocks

PAGE = "docs/integrations/slack.md"
TEAM, CHANNEL = "T1", "C0123456789"
VARIABLES = {"SLACK_BOT_TOKEN": "xoxb-dummy", "SLACK_APP_TOKEN": "xapp-dummy", "SLACK_SIGNING_SECRET": "dummy-secret"}
_NEEDS = {"chat": "chat:write", "users": "users:read", "conversations": "channels:read"}
_moments = itertools.count(1)


def _moment():
    return f"1700000000.{next(_moments):06}"


def texts(node, kind=None):
    """Every text object's words, or those of one kind."""
    if isinstance(node, dict) and node.get("type") in ("plain_text", "mrkdwn"):
        return [node["text"]] if kind in (None, node["type"]) else []
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return [text for child in children for text in texts(child, kind)]


def words(message):
    return "\n".join(texts(message["blocks"]))


def buttons(message):
    rows = [block["elements"] for block in message["blocks"] if block["type"] == "actions"]
    return {button["text"]["text"]: button for row in rows for button in row}


def click(button, user, team=TEAM):
    """The payload of one press."""
    action = {"type": "button", "action_id": button["action_id"], "value": button["value"], "action_ts": _moment()}
    return {"type": "block_actions", "user": {"id": user}, "team": {"id": team}, "actions": [action]}


def signed(payload, secret=VARIABLES["SLACK_SIGNING_SECRET"], at=None):
    """The body and the headers of Slack's request."""
    body = urlencode({"payload": payload if isinstance(payload, str) else json.dumps(payload)})
    at = str(int(time.time()) if at is None else at)
    signature = hmac.digest(secret.encode(), f"v0:{at}:{body}".encode(), "sha256").hex()
    return body, {"X-Slack-Request-Timestamp": at, "X-Slack-Signature": f"v0={signature}"}


def _fits(block):
    longest = {"header": 150, "section": 3000, "context": 3000, "actions": 75}[block["type"]]
    elements = block.get("elements", [])
    return (
        all(0 < len(text) <= longest for text in texts(block))
        and len(elements) <= (25 if block["type"] == "actions" else 10)
        and all(len(each.get("value", "")) <= 2000 and len(each.get("action_id", "")) <= 255 for each in elements)
    )


def _error(code, **more):
    return {"ok": False, "error": code, **more}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        slack, method = self.server, self.path.removeprefix("/api/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        given = json.loads(body) if "json" in self.headers.get("Content-Type", "") else dict(parse_qsl(body))
        slack.calls.append(method)
        slack.before.pop(method, lambda: None)()
        status = slack.statuses.get(method, 200)
        answer = _error("ratelimited" if status == 429 else "fatal_error")
        if status == 200:
            answer = slack.answer(method, self.headers.get("Authorization"), given)
        data = json.dumps({"ok": True, **answer}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("x-oauth-scopes", ",".join(slack.scopes))
        if status == 429:
            self.send_header("retry-after", "7")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    """The app has the scopes of the manifest in the docs."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/"
        self.scopes = json.loads(blocks(PAGE, "json")[0])["oauth_config"]["scopes"]["bot"]
        self.is_member, self.longest_message = True, 12_000
        self.users, self.calls, self.ephemeral, self.sockets, self.acknowledged = {}, [], [], [], []
        # Every version of each message, by its ts.
        self.history = {}
        # By method: the HTTP status to fail with, and something to do once before answering.
        self.statuses, self.before = {}, {}
        self._socket_server = serve(self._keep_open, "127.0.0.1", 0, close_timeout=0.1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        threading.Thread(target=self._socket_server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._socket_server.shutdown()
        self.shutdown()
        self.server_close()

    @property
    def messages(self):
        return [versions[-1] for versions in list(self.history.values())]

    def about(self, review):
        return next((message for message in self.messages if review["id"] in words(message)), None)

    def add_user(self, user, email, **more):
        self.users[user] = {"id": user, "team_id": TEAM, "profile": {"email": email}, **more}

    def push(self, payload):
        """Sends a click down the newest connection, and returns its envelope's id."""
        envelope = {"type": "interactive", "envelope_id": _moment(), "payload": payload}
        self.sockets[-1].send(json.dumps(envelope))
        return envelope["envelope_id"]

    def _keep_open(self, socket):
        socket.send(json.dumps({"type": "hello"}))
        self.sockets.append(socket)
        with suppress(ConnectionClosed):
            for line in socket:
                self.acknowledged.append(json.loads(line)["envelope_id"])
        self.sockets.remove(socket)

    def answer(self, method, authorization, given):
        token = VARIABLES["SLACK_APP_TOKEN" if method.startswith("apps.") else "SLACK_BOT_TOKEN"]
        if authorization != f"Bearer {token}":
            return _error("invalid_auth")
        if (needed := _NEEDS.get(method.partition(".")[0])) and needed not in self.scopes:
            return _error("missing_scope", needed=needed)
        if given.get("channel", CHANNEL) != CHANNEL:
            return _error("channel_not_found")
        if method.startswith("chat."):
            return self._chat(method, given)
        if method == "users.info":
            return self._user(given["user"])
        return {
            "auth.test": {"team_id": TEAM},
            "conversations.info": {"channel": {"id": CHANNEL, "is_member": self.is_member}},
            "apps.connections.open": {"url": f"ws://127.0.0.1:{self._socket_server.socket.getsockname()[1]}/link"},
        }[method]

    def _user(self, user):
        if user not in self.users:
            return _error("user_not_found")
        return {"user": self.users[user] | ({} if "users:read.email" in self.scopes else {"profile": {}})}

    def _chat(self, method, given):
        if not self.is_member:
            return _error("not_in_channel")
        if method == "chat.postEphemeral":
            self.ephemeral.append((given["user"], given["text"]))
            return {}
        if len(given["blocks"]) > 50 or not all(map(_fits, given["blocks"])):
            return _error("invalid_blocks")
        if len(words(given)) > self.longest_message:
            return _error("msg_blocks_too_long")
        if method == "chat.update" and given["ts"] not in self.history:
            return _error("message_not_found")
        ts = given.get("ts") or _moment()
        self.history.setdefault(ts, []).append(given)
        return {"channel": CHANNEL, "ts": ts}
