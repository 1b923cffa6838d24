"""What the MCP gateway adds to a call, which takes two verdicts, beside asking for the same two directly."""

import json
import multiprocessing
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median
from typing import Any

from benchmarks.corpus import print_table
from benchmarks.install import Client, free_port, new_install
from benchmarks.server_speed import SETTLING_SECONDS, milliseconds

CALLS, WARM_UP = 500, 50
_SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
_NAMES = ("get_order", "create_refund", "list_orders", "send_receipt", "cancel_order")
_TOOLS = [{"name": name, "description": "For one order.", "inputSchema": _SCHEMA} for name in _NAMES]


def status_of(arguments: dict[str, str]) -> str:
    return json.dumps({**arguments, "status": "shipped"})


class Shop(BaseHTTPRequestHandler):
    protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        result: dict[str, Any] = {"tools": _TOOLS}
        if request["method"] == "tools/call":
            result = {"content": [{"type": "text", "text": status_of(request["params"]["arguments"])}]}
        body = json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        pass


def serve_shop(port: int) -> None:
    ThreadingHTTPServer(("127.0.0.1", port), Shop).serve_forever()


def call_tool(client: Client, arguments: dict[str, str]) -> None:
    params = {"name": "get_order", "arguments": arguments}
    response = client.post("/mcp/shop", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    if response["result"].get("isError"):
        raise SystemExit(f"The call was stopped: {response}")


def ask_twice(client: Client, arguments: dict[str, str]) -> None:
    step = {"action": "get_order", "params": arguments, "call_id": uuid.uuid4().hex}
    client.ask(step)
    client.ask({**step, "point": "after_tool_call", "result": status_of(arguments)})


def main() -> None:
    port = free_port()
    multiprocessing.Process(target=serve_shop, args=[port], daemon=True).start()
    with new_install() as install:
        install.set_policy({"mcp_servers": {"shop": {"url": f"http://127.0.0.1:{port}/mcp/shop"}}})
        with install.serving():
            time.sleep(SETTLING_SECONDS)
            ways = ((call_tool, Client(port, "")), (call_tool, install.client()), (ask_twice, install.client()))
            rounds = []
            for number in range(WARM_UP + CALLS):
                rounds.append([milliseconds(work, client, {"order_id": f"A-{number}"}) for work, client in ways])
    direct, through, plain = map(median, zip(*rounds[WARM_UP:], strict=True))
    added = through - direct
    line: list[object] = [f"{plain / 2:.2f}", f"{added / 2:.2f}", f"{added / plain:.2f}"]
    print_table("The MCP gateway, per verdict", ("Plain review, ms", "Added, ms", "Ratio"), [line])


if __name__ == "__main__":
    main()
