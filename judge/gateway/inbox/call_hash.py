"""Keyed hashes that tie a review to one call, whatever is later masked or deleted in storage."""

import hashlib
import hmac
from functools import lru_cache
from typing import Any

from django.conf import settings

from judge.core.parsing.strict_json import canonical
from judge.core.request import Arguments, Request


def _mac(*parts: Any) -> str:
    return hmac.digest(_key(str(settings.SECRET_KEY)), canonical(list(parts)).encode(), "sha256").hex()


@lru_cache(maxsize=1)
def _key(secret: str) -> bytes:
    """As Django's `salted_hmac` derives it, for each hash anew."""
    return hashlib.sha256(f"holdshort.binding{secret}".encode()).digest()


def call_mac(action: str, arguments: Arguments) -> str:
    return _mac(action, arguments.sent)


def request_mac(request: Request) -> str:
    """Covers what a repeat may not change. Its context may grow."""
    parts = [request.action, request.arguments.sent, request.result, request.answer, request.schema]
    if request.cwd:  # only then, so that the hashes of stored requests without one still match
        parts.append(request.cwd)
    return _mac(*parts)
