"""Keyed hashes that tie a review to one call, whatever is later masked or deleted in storage."""

from typing import Any

from django.utils.crypto import salted_hmac

from judge.core.parsing.strict_json import canonical
from judge.core.request import Arguments, Request


def _mac(*parts: Any) -> str:
    return salted_hmac("holdshort.binding", canonical(list(parts)), algorithm="sha256").hexdigest()


def call_mac(action: str, arguments: Arguments) -> str:
    return _mac(action, arguments.sent)


def request_mac(request: Request) -> str:
    """Covers what a repeat may not change. Its context may grow."""
    parts = [request.action, request.arguments.sent, request.result, request.answer, request.schema]
    if request.cwd:  # only then, so that the hashes of stored requests without one still match
        parts.append(request.cwd)
    return _mac(*parts)
