"""Requests that would hold other agents up.

Python runs one thread at a time, and cannot be interrupted inside a long search or parse. So heavy requests take turns
in a process of their own. It costs a second to start and as much memory as this one, and runs only while it is needed.
"""

import asyncio
import logging
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial

from django.db import Error

from judge.core.memo import Cache
from judge.gateway import allocator
from judge.gateway.storage import prepared_sql
from judge.site.web.bridge import Reply, Scope
from judge.site.web.lanes import Lane

logger = logging.getLogger(__name__)

Handler = Callable[[Scope, bytes], Reply]

# A body over the first size is always heavy. One over the second is, until its caller's like it have proved quick.
_LARGE, _SUSPECT = 2**20, 2**17
# Any body is heavy while its caller's recent ones of about its size average this long.
_SLOW_SECONDS, _SMALL = 0.06, 2**14
# The average rises fast and falls slowly, so that quick requests between slow ones do not hide them.
_RISE, _FALL = 0.3, 0.1
# A small request may be slow once by chance, such as the first to need some import.
_MOST_COUNTED_FOR_A_SMALL_ONE = 0.18
# An attachment now and then is quicker to read here than the process is to start.
_SECONDS_SPENT_HERE, _PARTS_OF_AN_ATTACHMENT = 0.5, 5000
_IDLE_SECONDS = 60
_MOST_AVERAGES = 5000


class ProcessLost(Exception):
    pass


class HeavyLane:
    def __init__(self, handler: Handler, *, always_apart: bool = False) -> None:
        self._handler, self._lane, self._always_apart = handler, Lane("heavy", threads=1), always_apart
        self._usual_seconds = Cache(_MOST_AVERAGES)
        self._process: subprocess.Popen[bytes] | None = None
        self._spent_here = 0.0
        self._resting: asyncio.TimerHandle | None = None

    def takes(self, body: bytes, caller: Hashable) -> bool:
        if not 0 < len(body) <= _LARGE:
            return bool(body)
        usual: float | None = self._usual_seconds.get((caller, _size_class(body)))
        return len(body) > _SUSPECT if usual is None else usual > _SLOW_SECONDS

    def timed(self, scope: Scope, body: bytes, caller: Hashable) -> Reply:
        """Answers on the calling thread, and notes whether the caller's next body should come to this lane."""
        reply, seconds = timed(self._handler, scope, body)
        self._note(body, caller, seconds)
        return reply

    def start(self, scope: Scope, body: bytes, caller: Hashable) -> "asyncio.Future[Reply]":
        if self._resting:
            self._resting.cancel()
        self._resting = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._lane.start, self._rest)
        return self._lane.start(partial(self._answer, scope, body, caller), caller)

    def _answer(self, scope: Scope, body: bytes, caller: Hashable) -> Reply:
        has_gone_apart = self._always_apart or self._process or self._spent_here > _SECONDS_SPENT_HERE
        if has_gone_apart or (len(body) > _LARGE and _has_many_parts(body)):
            reply, seconds = self._answer_apart(scope, body)
        else:
            reply, seconds = timed(self._handler, scope, body)
            self._spent_here += seconds if len(body) > _LARGE or seconds > _SLOW_SECONDS else 0
        self._note(body, caller, seconds)
        if seconds > _SLOW_SECONDS / 4:  # then it may have stored much, which a small request would come to copy
            with suppress(Error):
                prepared_sql.checkpoint()
        return reply

    def _note(self, body: bytes, caller: Hashable, seconds: float) -> None:
        if not body:
            return
        key = caller, _size_class(body)
        usual = self._usual_seconds.get(key, 0.0)
        counted = min(seconds, 1 if len(body) > _SMALL else _MOST_COUNTED_FOR_A_SMALL_ONE)
        self._usual_seconds.put(key, usual + (_RISE if counted > usual else _FALL) * (counted - usual), 1)

    def _answer_apart(self, scope: Scope, body: bytes) -> tuple[Reply, float]:
        if self._process is None or self._process.poll() is not None:
            self._rest()
            command = [sys.executable, "-P", "-m", "judge.site.web.heavy_process"]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump((scope, body), self._process.stdin)
            self._process.stdin.flush()
            answer: tuple[Reply, float] = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            logger.error("The process for large requests ended while it answered one.")
            self._rest()
            raise ProcessLost from None
        return answer

    def _rest(self) -> None:
        process, self._process, self._spent_here = self._process, None, 0.0
        if process:
            process.communicate()  # it ends when its input does
        allocator.give_back()


def timed(handler: Handler, scope: Scope, body: bytes) -> tuple[Reply, float]:
    started = time.thread_time()
    return handler(scope, body), time.thread_time() - started


def _size_class(body: bytes) -> int:
    return (len(body) // _SMALL).bit_length()


def _has_many_parts(body: bytes) -> bool:
    """Words and values are what takes time."""
    return body.count(b" ") + body.count(b",") > _PARTS_OF_AN_ATTACHMENT
