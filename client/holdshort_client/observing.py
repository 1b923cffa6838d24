"""Observe mode: steps are reported in the background, in order, and nothing waits for the answer."""

import atexit
import os
import threading
from collections import deque

from holdshort_client.asking import log
from holdshort_client.fitting import fitted
from holdshort_client.review import Json
from holdshort_client.transport import Transport

_BACKLOG = 1000


class Observer:
    _sender: threading.Thread | None

    def __init__(self, transport: Transport) -> None:
        self._transport, self._warned = transport, False
        self._reset()
        atexit.register(self.flush)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def report(self, step: Json) -> None:
        with self._changed:
            if len(self._steps) >= _BACKLOG:
                self.complain("the backlog is full")
                return
            self._steps.append(step)
            if not self._sender:
                sender = threading.Thread(target=self._send_all, name="holdshort-observer", daemon=True)
                sender.start()
                self._sender = sender
            self._changed.notify_all()

    def flush(self, timeout: float = 2.0) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._steps, timeout)

    def complain(self, cause: object) -> None:
        """Once for each spell of trouble, so that a trial cannot flood the logs either."""
        if not self._warned:
            log.warning("holdshort is only observing, and is dropping reports: %s", cause)
        self._warned = True

    def _reset(self) -> None:
        self._steps: deque[Json] = deque()
        self._changed = threading.Condition()
        self._sender = None

    def _send_all(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._steps)
            try:
                self._transport.request("POST", "/v1/review", fitted(self._steps[0]), wait=10)
                self._warned = False
            except Exception as error:
                self.complain(error)
            with self._changed:
                self._steps.popleft()
                self._changed.notify_all()
