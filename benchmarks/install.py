"""A real `holdshort serve` on a data directory that is thrown away, for benchmarks to time."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

_COMMAND = (sys.executable, "-m", "judge.site.cli")


@dataclass
class Install:
    port: int
    key: str

    @cached_property
    def _connection(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def ask(self, step: dict[str, Any]) -> dict[str, Any]:
        self._connection.request(
            "POST", "/v1/review", json.dumps(step).encode(), {"Authorization": f"Bearer {self.key}"}
        )
        reply = self._connection.getresponse()
        review: dict[str, Any] = json.load(reply)
        if reply.status != 200:
            raise SystemExit(f"holdshort answered {reply.status}: {review}")
        return review


@contextmanager
def running_install(policy: dict[str, Any]) -> Iterator[Install]:
    """The default set-up, in enforce mode."""
    with tempfile.TemporaryDirectory() as folder:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HOLDSHORT_")}
        environment = {**inherited, "HOLDSHORT_DATA": folder, "PYTHONUNBUFFERED": "1"}
        policy_file = Path(folder, "policy.yaml")
        policy_file.write_text(json.dumps(policy))
        key = subprocess.check_output(
            [*_COMMAND, "key", "create", "bench", "--role", "admin"], env=environment, text=True
        )
        serve = [*_COMMAND, "serve", "--port", "0", "--mode", "enforce", "--policy", str(policy_file)]
        with subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                ready = next(filter(None, (re.search(r"ready at \S+:(\d+)", line) for line in server.stdout or ())))
                yield Install(int(ready[1]), key.strip())
            finally:
                server.terminate()
                server.communicate()
