"""Working off a backlog beside the agents: in short batches, one at a time, and keeping no memory afterwards."""

import threading
import time
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from judge.gateway import allocator
from judge.gateway.storage import prepared_sql

# A backlog is worked off over several turns, so that the queue's other tasks get theirs.
SECONDS_PER_TURN = 8
# A request that finds SQLite locked looks again every 25 ms at most, at first. It must find the lock free.
_SECONDS_BETWEEN_BATCHES = 0.03
# A thread that holds the write lock must not have to share the interpreter with another that is busy.
_one_batch = threading.Lock()


def take_turn(batch: Callable[[], bool]) -> None:
    """Call `batch` until it says that nothing is left, or the turn is over."""
    turn_ends, is_more = time.monotonic() + SECONDS_PER_TURN, True
    allocator.keep_no_blocks_over(2**18)
    try:
        while is_more and time.monotonic() < turn_ends:
            with _one_batch:
                if is_more := batch():
                    time.sleep(_SECONDS_BETWEEN_BATCHES)
            time.sleep(0.001)  # a lock goes to whoever asks first, and that must be the other task
    finally:
        _give_back_memory()


def delete_in_batches(rows: QuerySet[Any], size: int) -> None:
    """For one turn, which is not taken when there are none."""

    def batch() -> bool:
        ids = list(rows.values_list("pk", flat=True)[:size])
        with prepared_sql.writing():
            rows.filter(pk__in=ids).delete()
        return len(ids) == size

    if rows.exists():
        take_turn(batch)


def _give_back_memory() -> None:
    """A turn falls to any of the worker's threads, and each would keep the most that it ever used.

    Its SQLite connection caches pages and 128 statements, which are large and all differ when they list ids. And glibc
    gives each thread a heap of its own.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        connection.close()
    allocator.give_back()
