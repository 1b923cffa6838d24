"""Keeping the processes of `holdshort serve` running, and leaving none behind."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from judge.core.errors import BadInput

_SUPERVISED = "HOLDSHORT_SUPERVISED"
_SECONDS_TO_STOP = 4
_SECONDS_BETWEEN_STARTS = 2


class Child:
    """A subcommand in a process group of its own, so that it can be ended together with all it started."""

    def __init__(self, *arguments: str) -> None:
        self.name = arguments[0]
        self._arguments = arguments
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "judge.site.cli", *self._arguments],
            stdin=subprocess.PIPE,
            env={**os.environ, _SUPERVISED: "1"},
            start_new_session=True,
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def revive(self) -> None:
        if not self.alive and time.monotonic() - self._started > _SECONDS_BETWEEN_STARTS:
            print(
                f"The {self.name} process ended with status {self._process.returncode}. Restarting it.", file=sys.stderr
            )
            self.kill()
            self._start()

    def stop(self) -> None:
        self._process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_STOP)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()


def in_passing_process(work: Callable[[], str]) -> str:
    """Do the work in a child that then ends, so that this long-lived process keeps none of what it loads."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)

    def answer() -> None:
        try:
            sender.send((work(), ""))
        except BadInput as error:
            sender.send(("", str(error)))

    child = forking.Process(target=answer)
    child.start()
    sender.close()
    try:
        result, refusal = receiver.recv()
    except EOFError:
        refusal = "holdshort could not start. The error is above."
    child.join()
    if refusal:
        raise BadInput(refusal)
    return str(result)


def stop_requested() -> threading.Event:
    """An event that Ctrl-C, a plain kill or a closed terminal sets."""
    stopping = threading.Event()
    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *(() if under_nohup else (signal.SIGHUP,))):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def is_supervised() -> bool:
    return _SUPERVISED in os.environ


def follow_supervisor() -> None:
    """End this process group when the supervisor is gone. Its end of our standard input closes even on kill -9."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, name="supervisor", daemon=True).start()


def follow_parent() -> None:
    """End a Granian worker when its main process is gone, so that it does not keep the port."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if multiprocessing.parent_process():
        threading.Thread(target=watch, args=(os.getppid(),), name="parent", daemon=True).start()
