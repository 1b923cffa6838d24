"""Relays JSON-RPC both ways, and steps in only at `tools/call`, so that every protocol version passes through."""

import json
import subprocess
import sys
import threading
from collections.abc import Collection, Sequence
from typing import IO, Any

from holdshort_client.gate import Holdshort
from holdshort_client.mcp.call import ToolCall
from holdshort_client.mcp.session import Session
from holdshort_client.mcp.tools import listed_in, refusal_of
from holdshort_client.mcp.wire import INTERNAL_ERROR, INVALID_REQUEST, PARSE_ERROR, Writer, fault, key_of, member
from holdshort_client.review import Json

_SHUTDOWN = 5.0


class Proxy:
    def __init__(self, session: Session) -> None:
        self._session, self.client, self.server = session, session.client, session.server
        self._calls: dict[str, ToolCall] = {}
        self._listings: set[str] = set()
        self._workers: list[threading.Thread] = []

    def from_client(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError) as error:
            self.client.send(fault(None, PARSE_ERROR, f"This line is not JSON: {error}"))
            return
        # What is sent on is what was read here, never the raw line: two parsers may differ over duplicate keys.
        if isinstance(message, list) and any(
            _method(each) == "tools/call" or isinstance(each, list) for each in message
        ):
            asked = [each["id"] for each in message if _method(each) and "id" in each]
            self.client.send(
                [fault(each, INVALID_REQUEST, "Send tools/call outside a batch.") for each in asked or [None]]
            )
        elif refusal := refusal_of(member(message)):
            self.client.send(refusal)
        elif _method(message) == "tools/call":
            self._start(message)
        elif _method(message) == "notifications/cancelled":
            call = self._calls.get(key_of(member(message, "params").get("requestId")))
            if call is None or call.cancel():
                self.server.send(message)
        else:
            if _method(message) == "tools/list":
                self._listings.add(key_of(message.get("id")))
            self.server.send(message)

    def from_server(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            sys.stderr.write(line.decode(errors="replace"))  # a stray print; stdout carries only messages
            return
        if not self._intercepted(member(message)):
            self.client.send_line(line)

    def give_up(self) -> None:
        for call in list(self._calls.values()):
            call.cancel()

    def client_left(self) -> None:
        for call in list(self._calls.values()):
            call.sorted.wait()
            if call.is_held and not call.is_forwarded:
                call.cancel()
        self.server.close()

    def server_left(self) -> None:
        for key, call in list(self._calls.items()):
            if call.is_forwarded:
                call.deliver(fault(json.loads(key), INTERNAL_ERROR, "The server ended before it answered."))
            else:
                call.cancel()
        for worker in self._workers:
            worker.join(_SHUTDOWN)

    def _start(self, request: Json) -> None:
        key = key_of(request["id"])
        if key in self._calls:
            self.client.send(fault(None, INVALID_REQUEST, "tools/call needs an id that is not in use."))
        else:
            self._calls[key] = call = ToolCall(self._session, request, on_end=lambda: self._calls.pop(key, None))
            worker = threading.Thread(target=call.handle, daemon=True)
            worker.start()
            self._workers = [*(each for each in self._workers if each.is_alive()), worker]

    def _intercepted(self, message: Json) -> bool:
        for call in list(self._calls.values()):
            if call.progress.is_about_this_call(message):
                self.client.send(call.progress.continued(message))
                return True
        if "method" in message:
            return False
        key = key_of(message.get("id"))
        if key in self._listings:
            self._listings.discard(key)
            self._session.tools.update(listed_in(message))
        if (answered := self._calls.get(key)) and answered.is_forwarded:
            answered.deliver(message)
            return True
        return False


def serve(gate: Holdshort, command: Sequence[str], environment: dict[str, str], low_risk: Collection[str]) -> int:
    """Runs the server behind the proxy until either side leaves, and returns the server's exit status."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdin
        assert process.stdout
        proxy = Proxy(Session(gate, Writer(sys.stdout.buffer), Writer(process.stdin), low_risk))
        # Not sys.stdin, whose lock a thread that is still reading would hold at exit.
        requests = open(0, "rb", closefd=False)  # noqa: SIM115
        threading.Thread(target=_relay_client, args=[proxy, requests, process], daemon=True).start()
        try:
            for line in filter(bytes.strip, process.stdout):
                proxy.from_server(line)
            proxy.server_left()
        finally:
            proxy.give_up()
            proxy.server.close()
            _stop(process, patience=1.0)
    return process.returncode


def _relay_client(proxy: Proxy, requests: IO[bytes], process: "subprocess.Popen[bytes]") -> None:
    for line in filter(bytes.strip, requests):
        proxy.from_client(line)
    proxy.client_left()
    _stop(process, _SHUTDOWN)


def _stop(process: "subprocess.Popen[bytes]", patience: float) -> None:
    for harder in (process.terminate, process.kill):
        try:
            process.wait(patience)
        except subprocess.TimeoutExpired:
            harder()


def _method(message: Any) -> Any:
    return member(message).get("method")
