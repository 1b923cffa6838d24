"""Agents waiting for a decision. One query serves them all, and none holds a thread or a connection."""

import asyncio
import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from django.db import Error, connection

from judge.gateway.storage import prepared_sql

logger = logging.getLogger(__name__)

_ENDED = (
    "SELECT id FROM gateway_action WHERE id IN ({}) AND (verdict != 'review' OR COALESCE(decides_at, deadline) <= %s)"
)
_POLL_SECONDS = 0.04
# A model often answers at once, so a wait is watched closely at its start.
_EAGER_POLL_SECONDS, _EAGER_FOR = 0.004, 0.15


class WaitingRoom:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, tuple[int, float]] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "waiting")

    async def wait(self, review_id: int, seconds: float) -> None:
        decided = asyncio.Event()
        self._waiting[decided] = review_id, time.monotonic()
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await asyncio.wait_for(decided.wait(), seconds)
        except TimeoutError:
            pass
        finally:
            del self._waiting[decided]

    async def _watch(self) -> None:
        everyone_at = 0.0
        while self._waiting:
            now = time.monotonic()
            since = now - _EAGER_FOR
            if now >= everyone_at:
                since, everyone_at = 0.0, now + _POLL_SECONDS
            if due := dict(self._begun_since(since)):
                await self._wake_decided(due)
            await asyncio.sleep(_EAGER_POLL_SECONDS)

    def _begun_since(self, since: float) -> Iterator[tuple[asyncio.Event, int]]:
        for decided, (review_id, began) in reversed(self._waiting.items()):
            if began < since:
                return
            yield decided, review_id

    async def _wake_decided(self, waiting: dict[asyncio.Event, int]) -> None:
        ended = await asyncio.get_running_loop().run_in_executor(self._thread, _ended, set(waiting.values()))
        for decided, review_id in waiting.items() if ended else ():
            if review_id in ended:
                decided.set()


def _ended(ids: set[int]) -> set[int]:
    try:
        found = prepared_sql.fetch_first(_ENDED.format(",".join(map(str, ids))), [prepared_sql.moment()])
    except Error as error:
        connection.close()
        # Waking everyone lets each request find out for itself, and answer 503 if it must.
        logger.error("The database is not available: %s", error)
        return ids
    return {review_id for (review_id,) in found}
