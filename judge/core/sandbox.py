"""Running work whose cost the input controls in a child process, where time and memory can be cut off.

A thread cannot be stopped, and native code cannot be interrupted. Forking costs milliseconds, so it is kept for input
that could be costly.
"""

import contextlib
import math
import os
import pickle
import resource
import select
import signal
import threading
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from judge.core.errors import Overrun

T = TypeVar("T")

SECONDS = 2.0
MEMORY = 512 * 2**20
# Few, and not long waited for, so that costly input cannot take every thread of a web process.
_slots = threading.Semaphore(2)
_SECONDS_FOR_A_SLOT = 0.3
_is_child = False


def confined(work: Callable[[], T], seconds: float = SECONDS) -> T:
    """What `work` returns or raises. Raises Overrun if it takes longer than `seconds`, or too much memory."""
    if _is_child:
        return work()
    if not _slots.acquire(timeout=_SECONDS_FOR_A_SLOT):
        raise Overrun("too many costly checks are running")
    try:
        answer = _in_child(work, seconds)
    finally:
        _slots.release()
    if not answer:
        raise Overrun("it needs too much memory")
    value, error = pickle.loads(answer)
    if error:
        raise error
    result: T = value
    return result


def _in_child(work: Callable[[], object], seconds: float) -> bytes:
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        try:
            with warnings.catch_warnings():
                # A child that meets a lock held by another thread hangs, and is then killed like any that overruns.
                warnings.simplefilter("ignore", DeprecationWarning)
                child = os.fork()
            if not child:
                _answer(work, seconds, writing)
        finally:
            os.close(writing)
        try:
            return _read(pipe.fileno(), seconds)
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _read(pipe: int, seconds: float) -> bytes:
    deadline, answer, readable = time.monotonic() + seconds, b"", select.poll()
    readable.register(pipe, select.POLLIN)
    while readable.poll(max(0.0, deadline - time.monotonic()) * 1000):
        if not (chunk := os.read(pipe, 2**16)):
            return answer
        answer += chunk
    raise Overrun(f"no answer within {seconds:g} s")


def _answer(work: Callable[[], object], seconds: float, pipe: int) -> NoReturn:
    global _is_child
    _is_child = True
    try:
        _limit(seconds, keep=pipe)
        try:
            answer = pickle.dumps((work(), None))
        except MemoryError:
            answer = b""
        except Exception as error:
            answer = pickle.dumps((None, error))
        with os.fdopen(pipe, "wb") as output:
            output.write(answer)
    finally:
        os._exit(0)


def _limit(seconds: float, keep: int) -> None:
    # It must not hold the server's sockets, or another child's pipe, open.
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        if descriptor > 1 and descriptor != keep:
            with contextlib.suppress(OSError):
                os.close(descriptor)
    # It ends by itself if its parent is killed.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(math.ceil(seconds) + 1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(OSError, ValueError):  # macOS has no /proc, and does not enforce this limit
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + MEMORY, size + MEMORY))
