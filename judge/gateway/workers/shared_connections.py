"""A few database connections, lent to the many threads that judge. A thread that waits on a model holds none."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DEFAULT_DB_ALIAS, Error, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from judge.gateway.storage import outages

# Python runs one thread at a time, so more would only cover more of the database's delay.
MOST_CONNECTIONS = 4

_turns = threading.Semaphore(MOST_CONNECTIONS)
_idle: list[BaseDatabaseWrapper] = []
_borrowers: set[int] = set()


@contextmanager
def borrowed() -> Iterator[None]:
    """Inside the block, Django uses one of the shared connections. For a thread that has none of its own."""
    _borrow()
    try:
        yield
    except Exception as error:
        outages.reconnect_if_read_only(error)
        raise
    finally:
        _give_back()


@contextmanager
def given_back() -> Iterator[None]:
    """For a long wait, outside any transaction. A thread with a connection of its own keeps it."""
    if threading.get_ident() not in _borrowers:
        yield
        return
    _give_back()
    try:
        yield
    finally:
        _borrow()


def _borrow() -> None:
    _turns.acquire()
    try:
        connection = _idle.pop()
    except IndexError:
        connection = connections.create_connection(DEFAULT_DB_ALIAS)
        connection.inc_thread_sharing()
    connections[DEFAULT_DB_ALIAS] = connection
    _borrowers.add(threading.get_ident())
    with suppress(Error):  # its first statement will say so
        connection.close_if_unusable_or_obsolete()


def _give_back() -> None:
    _borrowers.remove(threading.get_ident())
    _idle.append(connections[DEFAULT_DB_ALIAS])
    del connections[DEFAULT_DB_ALIAS]
    _turns.release()
