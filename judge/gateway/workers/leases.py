"""A worker's hold on the cases it is judging. It is short and renewed, so that a killed worker soon loses it."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from django.db import Error, connection
from django.db.models import Q
from django.utils import timezone

from judge.gateway.models import Review

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=6)
_RENEWALS_PER_LEASE = 3
_held: list[int] = []


def unleased() -> Q:
    """The rows, of any table with a `leased_until`, that no worker holds."""
    return Q(leased_until=None) | Q(leased_until__lt=timezone.now())


@contextmanager
def renewed(review_id: int) -> Iterator[None]:
    _held.append(review_id)
    _start_renewing()
    try:
        yield
    finally:
        _held.remove(review_id)


def renew_held() -> None:
    if held := list(_held):
        Review.objects.filter(pk__in=held).exclude(leased_until=None).update(leased_until=timezone.now() + LEASE)


@cache
def _start_renewing() -> None:
    threading.Thread(target=_keep_renewing, name="leases", daemon=True).start()


def _keep_renewing() -> None:
    while True:
        time.sleep(LEASE.total_seconds() / _RENEWALS_PER_LEASE)
        try:
            renew_held()
        except Error as error:
            logger.warning("The leases could not be renewed: %s", error)
            connection.close()
