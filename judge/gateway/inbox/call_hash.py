"""Keyed hashes that tie a review to one call, whatever is later masked or deleted in storage."""

import hashlib
import hmac
from functools import lru_cache
from typing import Any

from django.conf import settings

from judge.core.parsing.strict_json import canonical
from judge.core.request import Arguments, Request


def keyed_hash(purpose: str, text: str) -> str:
    return hmac.digest(_key(purpose, str(settings.SECRET_KEY)), text.encode(), "sha256").hex()


@lru_cache(maxsize=8)
def _key(purpose: str, secret: str) -> bytes:
    """As Django's `salted_hmac` derives it, for each hash anew."""
    return hashlib.sha256(f"{purpose}{secret}".encode()).digest()


def _mac(*parts: Any) -> str:
    return keyed_hash("holdshort.binding", canonical(list(parts)))


def call_mac(action: str, arguments: Arguments) -> str:
    return _mac(action, arguments.sent)


def request_mac(request: Request) -> str:
    """Covers what a repeat may not change. Its context may grow."""
    parts = [request.action, request.arguments.sent, request.result, request.answer, request.schema]
    if request.cwd:  # only then, so that the hashes of stored requests without one still match
        parts.append(request.cwd)
    return _mac(*parts)
