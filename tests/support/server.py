"""A real `holdshort serve`, in processes of its own."""

import contextlib
import os
import random
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tests.support.gate import Gate

PATIENCE = 90
# Each of pytest's workers has ports of its own.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_OWN_PORTS = range(20_000 + _WORKER, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
_PORTS = iter(random.sample(_OWN_PORTS, len(_OWN_PORTS)))


def eventually(condition):
    """Waits for the condition. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def free_port():
    """Below the range of outgoing connections, one of which could take it while its server is down."""
    for port in _PORTS:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise AssertionError("no port is free")


def running_processes():
    """(pid, parent, command line) of every process that is not a zombie."""
    listing = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], capture_output=True, text=True, check=True)
    rows = (line.split(maxsplit=3) for line in listing.stdout.splitlines())
    return [(int(pid), int(parent), command) for pid, parent, state, command in rows if not state.startswith("Z")]


class Server(Gate):
    def __init__(self, folder, *, python=sys.executable, **variables):
        super().__init__()
        self.folder, self.python, self.port, self.process = Path(folder), str(python), free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HOLDSHORT_")}
        self.environment = {**inherited, "HOLDSHORT_DATA": str(self.folder / "data"), **variables}
        self._http = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        self._http.close()

    def _options(self, arguments):
        command = [self.python, str(Path(self.python).with_name("holdshort")), *map(str, arguments)]
        return {"args": command, "env": self.environment, "cwd": self.folder, "text": True}

    def run(self, *arguments, status=0, input=None):
        done = subprocess.run(**self._options(arguments), capture_output=True, input=input, timeout=PATIENCE)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def spawn(self, *arguments):
        with (self.folder / "log").open("w") as log:
            return subprocess.Popen(**self._options(arguments), stdout=log, stderr=log)

    def start(self, *arguments):
        self.process = self.spawn("serve", "--port", self.port, *arguments)
        self.wait_for("Ctrl-C stops it")
        return self

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def wait_for(self, pattern):
        def found():
            assert self.process.poll() is None, self.log
            return re.search(pattern, self.log)

        return eventually(found)

    def family(self):
        """The command line of each process that the server started, by pid."""
        found, everything = {self.process.pid: "serve"}, running_processes()
        for _generation in range(3):
            found |= {pid: command for pid, parent, command in everything if parent in found}
        return found

    def child(self, ending):
        """The pid of the newest process whose command line has this text."""
        return eventually(lambda: max((pid for pid, command in self.family().items() if ending in command), default=0))

    def stop(self, how=signal.SIGINT):
        """Signals only the main process, and waits until all of them are gone."""
        if self.process and self.process.poll() is None:
            family = self.family()
            self.process.send_signal(how)
            self.process.wait(PATIENCE)
            eventually(lambda: not any(pid in family for pid, _, _ in running_processes()))

    def create_key(self, name, role):
        return self.run("key", "create", name, "--role", role).stdout.removesuffix("\n")

    def import_policy(self, text):
        self.run("policy", "import", "-", input=text)

    def send(self, method, path, data, headers):
        return self._http.request(method, path, content=data, headers=headers)


def at_once(act, times=20):
    gun = threading.Barrier(times)
    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(lambda number: (gun.wait(), act(number))[1], range(times)))
