"""Whether a step could be stored now. Anyone may ask, so however many do, one probe runs at a time."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error, connection, transaction

from judge.core.parsing.text import clip
from judge.gateway import models
from judge.gateway.storage import outages, prepared_sql

logger = logging.getLogger(__name__)

LOCKED = "The database is locked by another process."
DISK_FULL = "The disk is full, or cannot be written to."
READ_ONLY = "The database is read-only."
DOWN = "The database is not available."

# An answer stands this long. While a new probe is under way, it stands for the second figure.
_FRESH_SECONDS, _USABLE_SECONDS = 0.25, 2.0
# Each wait is shorter than PostgreSQL's deadlock timeout, so that a migration never loses to a probe.
_TRIES, _MILLISECONDS_PER_TRY = 5, 300
_LEAST_FREE_BYTES = 2**20
# More than a usual step writes, so that the probe is not the one thing that still fits.
_TRIAL_BYTES = 2**18
_TABLES_OF_A_STEP = (
    *(models.Installation, models.ApiKey, models.KeyUsage, models.Run, models.Review, models.Payload),
    *(models.Transcript, models.Passage, models.Tag, models.Signal, models.TierVerdict),
)
_BY_SQLITE_CODE = {5: LOCKED, 6: LOCKED, 8: READ_ONLY, 10: DISK_FULL, 13: DISK_FULL}
_BY_SQLSTATE = {"55P03": LOCKED, "25006": READ_ONLY, "53100": DISK_FULL, "58030": DISK_FULL}
_OVER_TEMP_FILE_LIMIT = "53400"


class Health:
    def __init__(self) -> None:
        self._probing = threading.Lock()
        self._problem, self._found_at = "", float("-inf")

    def problem(self) -> str:
        """Empty when all is well. It quotes no error, since the caller has no key."""
        is_usable = self._age() < _USABLE_SECONDS
        if not self._probing.acquire(timeout=0 if is_usable else _USABLE_SECONDS):
            return self._problem if is_usable else DOWN
        try:
            if self._age() >= _FRESH_SECONDS:
                self._problem, self._found_at = _probe(), time.monotonic()
            return self._problem
        finally:
            self._probing.release()

    def _age(self) -> float:
        return time.monotonic() - self._found_at


def _probe() -> str:
    # The data directory holds SQLite, and the broker's files when there is no Redis.
    if connection.vendor == "sqlite" or (settings.DATA_DIR / "broker").is_dir():
        disk = shutil.disk_usage(settings.DATA_DIR)
        if disk.total and disk.free < _LEAST_FREE_BYTES:
            return DISK_FULL
    try:
        return _try_writing()
    except Error as error:
        outages.reconnect_if_read_only(error)
        logger.error("The database is not available: %s", clip(str(error), 200))
        return _cause(error)


def _try_writing() -> str:
    write = _write_to_sqlite if connection.vendor == "sqlite" else _write_to_postgresql
    before = _commits_of_others()
    for _ in range(_TRIES):
        try:
            write()
            return ""
        except Error as error:
            if getattr(error.__cause__, "sqlstate", None) == _OVER_TEMP_FILE_LIMIT:
                return ""
            if _cause(error) != LOCKED:
                raise
        # Under load the probe may lose every race for SQLite's lock. Then others are storing their steps.
        if _commits_of_others() != before:
            return ""
    return LOCKED


def _commits_of_others() -> object:
    return prepared_sql.fetch("PRAGMA data_version") if connection.vendor == "sqlite" else None


def _write_to_sqlite() -> None:
    """With no room in the cache, the row goes to the log at once. So the disk is tried, and nothing is committed."""
    with _pragma("busy_timeout", _MILLISECONDS_PER_TRY), _pragma("cache_size", 1), transaction.atomic():
        prepared_sql.fetch("INSERT INTO gateway_pulse (name, at) VALUES ('health', zeroblob(%s))", [_TRIAL_BYTES])
        transaction.set_rollback(True)


@contextmanager
def _pragma(name: str, value: int) -> Iterator[None]:
    ((usual,),) = prepared_sql.fetch(f"PRAGMA {name}")
    prepared_sql.fetch(f"PRAGMA {name} = {value}")
    try:
        yield
    finally:
        prepared_sql.fetch(f"PRAGMA {name} = {usual}")


def _write_to_postgresql() -> None:
    """Takes the locks that storing a step takes, which agents share, and overflows into a temporary file."""
    tables = ", ".join(model._meta.db_table for model in _TABLES_OF_A_STEP)
    with transaction.atomic():
        prepared_sql.fetch(f"SET LOCAL lock_timeout = {_MILLISECONDS_PER_TRY}")
        prepared_sql.fetch(f"LOCK TABLE {tables} IN ROW EXCLUSIVE MODE")
        prepared_sql.fetch("DELETE FROM gateway_payload WHERE false")  # refused when read-only
        prepared_sql.fetch("SET LOCAL work_mem = '64kB'")
        prepared_sql.fetch("SELECT count(*) FROM generate_series(1, 4000)")
        transaction.set_rollback(True)


def _cause(error: Error) -> str:
    native = error.__cause__
    by_sqlite = _BY_SQLITE_CODE.get(getattr(native, "sqlite_errorcode", 0) & 0xFF)
    return by_sqlite or _BY_SQLSTATE.get(getattr(native, "sqlstate", ""), DOWN)
