"""The three kinds of agent. Each takes `{messages, prompt}` and gives its reply to the last message."""

import json
import os
import queue
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import httpx

from evals.core.files import AgentSpec
from judge.core.errors import BadInput
from judge.core.parsing.strict_json import unwrap
from judge.core.parsing.text import clip

_SECONDS_TO_IMPORT = 120

Process = subprocess.Popen[bytes]


class AgentFailure(Exception):
    """It fails the case. The message completes "The agent "."""


class Agent(Protocol):
    def ask(self, request: dict[str, Any], seconds: float) -> Any:
        """Raises AgentFailure or TimeoutError."""

    def close(self) -> None:
        """End whatever is still running."""


def open_agent(spec: AgentSpec, folder: Path) -> Agent:
    if spec.python:
        return PythonAgent(spec.python, folder)
    return CommandAgent(spec.command, folder) if spec.command else UrlAgent(spec.url or "", spec.key_env)


class _Processes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._running: set[Process] = set()
        self._closed = False

    def _start(self, command: list[str], stderr: int | None = None) -> Process:
        if self._closed:
            raise AgentFailure("was stopped")
        pipe = subprocess.PIPE
        # A session of its own, so that its children end with it.
        process = subprocess.Popen(
            command, cwd=self._folder, stdin=pipe, stdout=pipe, stderr=stderr, start_new_session=True
        )
        self._running.add(process)
        return process

    def _end(self, process: Process) -> None:
        self._kill(process)
        self._running.discard(process)
        with suppress(OSError), process:
            pass  # leaving the block closes its pipes and reaps it

    @staticmethod
    def _kill(process: Process) -> None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._closed = True
        for process in list(self._running):
            self._kill(process)


class CommandAgent(_Processes):
    def __init__(self, command: str, folder: Path) -> None:
        super().__init__(folder)
        self._command = command

    def ask(self, request: dict[str, Any], seconds: float) -> Any:
        process = self._start(["/bin/sh", "-c", self._command], subprocess.PIPE)
        try:
            output, errors = process.communicate(json.dumps(request).encode() + b"\n", seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            self._end(process)
        if process.returncode:
            last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise AgentFailure(f"exited with status {process.returncode}: {clip(last_words, 200)}")
        return unwrap(output.decode(errors="replace").strip())


class PythonAgent(_Processes):
    def __init__(self, target: str, folder: Path) -> None:
        super().__init__(folder)
        if ":" not in target:
            raise BadInput(f"agent: expected MODULE:FUNCTION or FILE.py:FUNCTION; got {clip(target)}.")
        self._target = target
        self._idle: queue.SimpleQueue[Process] = queue.SimpleQueue()
        try:
            self._idle.put(self._host())
        except (AgentFailure, TimeoutError) as error:
            raise BadInput(f"agent: {clip(target)} cannot be loaded. It {error or 'took too long'}.") from None

    def ask(self, request: dict[str, Any], seconds: float) -> Any:
        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            process = self._host()
        reply = self._exchange(process, json.dumps(request).encode() + b"\n", seconds)
        self._idle.put(process)
        if "error" in reply:
            raise AgentFailure(f"raised {clip(reply['error'], 300)}")
        return reply["reply"]

    def close(self) -> None:
        super().close()
        while not self._idle.empty():
            self._end(self._idle.get())

    def _host(self) -> Process:
        process = self._start([sys.executable, "-P", str(Path(__file__).with_name("host.py")), self._target])
        if error := self._exchange(process, b"", _SECONDS_TO_IMPORT).get("error"):
            self._end(process)
            raise AgentFailure(f"raised {clip(error, 300)}")
        return process

    def _exchange(self, process: Process, line: bytes, seconds: float) -> dict[str, Any]:
        assert process.stdin and process.stdout  # noqa: PT018
        with suppress(OSError):  # a dead process is noticed below
            process.stdin.write(line)
            process.stdin.flush()
        is_ready = bool(select.select([process.stdout], [], [], seconds)[0])
        answer = process.stdout.readline() if is_ready else b""
        if not answer.endswith(b"\n"):
            self._end(process)
            raise AgentFailure("ended its process") if is_ready else TimeoutError
        reply: dict[str, Any] = json.loads(answer)
        return reply


class UrlAgent:
    def __init__(self, url: str, key_env: str | None) -> None:
        if key_env and not os.environ.get(key_env):
            raise BadInput(f"agent.key_env: the variable {clip(key_env)} is not set.")
        headers = {"Authorization": f"Bearer {os.environ[key_env]}"} if key_env else {}
        self._url, self._client = url, httpx.Client(headers={**headers, "Content-Type": "application/json"})

    def ask(self, request: dict[str, Any], seconds: float) -> Any:
        deadline, body = time.monotonic() + seconds, b""
        try:
            with self._client.stream("POST", self._url, content=json.dumps(request), timeout=seconds) as response:
                for part in response.iter_bytes():
                    body += part
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except httpx.TimeoutException:
            raise TimeoutError from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise AgentFailure(f"could not be reached: {clip(str(error), 200)}") from None
        text = body.decode(errors="replace").strip()
        if not response.is_success:
            raise AgentFailure(f"answered HTTP {response.status_code}: {clip(text, 200)}")
        return unwrap(text)

    def close(self) -> None:
        self._client.close()
