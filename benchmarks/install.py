"""A real `holdshort serve` on a data directory that is thrown away, for benchmarks to time."""

import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from judge.site.address import answers

_COMMAND = (sys.executable, "-m", "judge.site.cli")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until_ready(process: "subprocess.Popen[bytes]", port: int) -> None:
    while not answers(f"http://127.0.0.1:{port}", timeout=30):
        if process.poll() is not None:
            raise SystemExit("The server did not start.")
        time.sleep(0.02)


class Process(NamedTuple):
    pid: int
    command: str
    # Resident, so pages that processes share count once for each.
    megabytes: float


def family_of(pid: int) -> list[Process]:
    """The process, and all that it started."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,rss=,args="], text=True)
    rows = [line.split(maxsplit=3) for line in listing.splitlines()]
    family = {str(pid)}
    for _generation in range(3):
        family |= {child for child, parent, _, _ in rows if parent in family}
    return [Process(int(child), command, int(size) / 1024) for child, _, size, command in rows if child in family]


class Client:
    """One connection, kept open."""

    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def send(self, method: str, path: str, body: bytes = b"") -> None:
        self._connection.request(method, path, body, self._headers)

    def receive(self) -> dict[str, Any]:
        reply = self._connection.getresponse()
        document: dict[str, Any] = json.load(reply)
        if reply.status != 200:
            raise SystemExit(f"The server answered {reply.status}: {document}")
        return document

    def post(self, path: str, body: dict[str, Any] | bytes) -> dict[str, Any]:
        self.send("POST", path, body if isinstance(body, bytes) else json.dumps(body).encode())
        return self.receive()

    def ask(self, step: dict[str, Any] | bytes) -> dict[str, Any]:
        return self.post("/v1/review", step)


class Install:
    """The default set-up, in enforce mode."""

    def __init__(self, folder: Path, **variables: str) -> None:
        self.folder, self.port = folder, free_port()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HOLDSHORT_")}
        self.environment = {**inherited, "HOLDSHORT_DATA": str(folder), **variables}
        self.key = self.run("key", "create", "benchmark", "--role", "admin").strip()

    def run(self, *arguments: str, input: str | None = None) -> str:
        return subprocess.check_output([*_COMMAND, *arguments], env=self.environment, text=True, input=input)

    def set_policy(self, policy: dict[str, Any]) -> None:
        self.run("policy", "import", "-", input=json.dumps(policy))

    def client(self) -> Client:
        return Client(self.port, self.key)

    @contextmanager
    def serving(self, *options: str) -> Iterator["subprocess.Popen[bytes]"]:
        serve = [*_COMMAND, "serve", "--port", str(self.port), "--mode", "enforce", *options]
        with subprocess.Popen(serve, env=self.environment, stdout=subprocess.DEVNULL) as server:
            try:
                wait_until_ready(server, self.port)
                yield server
            finally:
                server.terminate()


@contextmanager
def new_install(**variables: str) -> Iterator[Install]:
    with tempfile.TemporaryDirectory() as folder:
        yield Install(Path(folder), **variables)
