"""Who is calling, and whether they are within their key's rate limit."""

import math
import threading
import uuid
from dataclasses import dataclass
from functools import lru_cache
from time import time

from django.utils import timezone

from judge.gateway.access.credentials import digest
from judge.gateway.config.setup import Setup, current_setup, setup_at
from judge.gateway.models import ApiKey, KeyUsage
from judge.gateway.storage import prepared_sql

_KEY_AND_REVISION = """
    SELECT id, name, role, (SELECT revision FROM gateway_installation) FROM gateway_apikey
    WHERE digest = %s AND revoked_at IS NULL
"""
# A process takes a key's allowance in this many parts, so that few requests pay for a write.
_PARTS = 100


@dataclass(frozen=True)
class Caller:
    key: ApiKey
    setup: Setup


@dataclass
class _Share:
    terms: tuple[int, int | None]
    left: float = 0
    is_last: bool = False


_shares: dict[str, _Share] = {}
_counting = threading.Lock()


def identify(token: str) -> Caller | None:
    hashed = digest(token)
    if not (found := prepared_sql.fetch_first(_KEY_AND_REVISION, [hashed])):
        return None
    ((key_id, name, role, revision),) = found
    setup = setup_at(_as_uuid(revision)) if revision else current_setup()
    return Caller(prepared_sql.new(ApiKey, id=key_id, name=name, role=role, digest=hashed), setup)


@lru_cache(maxsize=1)
def _as_uuid(stored: object) -> uuid.UUID:
    return uuid.UUID(str(stored))


def seconds_to_wait(caller: Caller) -> int:
    """Count a request. Zero if it may go ahead, and otherwise how long its key's minute has to run."""
    minute, second = divmod(time(), 60)
    terms = int(minute), caller.setup.policy.limits.requests_per_minute
    with _counting:
        share, unspent = _shares.get(caller.key.digest), 0.0
        if share is None or share.terms != terms:
            # What was taken under another limit and not spent goes back, or it would count against the new one.
            unspent = share.left if share and share.terms[0] == terms[0] and share.left < math.inf else 0
            share = _shares[caller.key.digest] = _Share(terms)
        if share.left:
            share.left -= 1
            return 0
    granted = 0 if share.is_last else _take(caller.key, *terms, returned=int(unspent))
    with _counting:
        share.left, share.is_last = share.left + max(0, granted - 1), not granted
    return 0 if granted else math.ceil(60 - second)


def _take(key: ApiKey, minute: int, limit: int | None, *, returned: int) -> float:
    with prepared_sql.writing():
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=timezone.now())  # which also locks out other processes
        if limit is None:
            return math.inf
        usage = KeyUsage.objects.filter(key=key).first() or KeyUsage(key=key, minute=minute, taken=0)
        # Another host's clock may be a little ahead.
        if not 0 <= usage.minute - minute <= 1:
            usage.minute, usage.taken = minute, 0
        usage.taken = max(0, usage.taken - returned)
        granted = max(0, min(limit - usage.taken, max(1, limit // _PARTS)))
        usage.taken += granted
        usage.save()
    return granted
