"""Agents waiting for a decision. One query serves them all, and none holds a thread or a connection."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from django.db import Error, connection

from judge.gateway.selectors import still_pending

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.04


class WaitingRoom:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, int] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "waiting")

    async def wait(self, action_id: int, seconds: float) -> None:
        decided = asyncio.Event()
        self._waiting[decided] = action_id
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await asyncio.wait_for(decided.wait(), seconds)
        except TimeoutError:
            pass
        finally:
            del self._waiting[decided]

    async def _watch(self) -> None:
        while self._waiting:
            waiting = dict(self._waiting)
            pending = await asyncio.get_running_loop().run_in_executor(self._thread, _pending, set(waiting.values()))
            for decided, action_id in waiting.items():
                if action_id not in pending:
                    decided.set()
            await asyncio.sleep(_POLL_SECONDS)


def _pending(ids: set[int]) -> set[int]:
    try:
        return still_pending(ids)
    except Error as error:
        # Waking everyone lets each request find out for itself, and answer 503 if it must.
        logger.error("The database is not available: %s", error)
        connection.close()
        return set()
