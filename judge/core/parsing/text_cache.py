"""Caching by a text that an agent sent. A count alone bounds no memory, since one text may be megabytes long."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

T = TypeVar("T")

_LONGEST_SHORT_TEXT = 4000


def cached_by_text(compute: Callable[[str], T]) -> Callable[[str], T]:
    """Remembers many short texts, and a few long ones."""
    short, long = lru_cache(maxsize=1024)(compute), lru_cache(maxsize=8)(compute)

    @wraps(compute)
    def cached(text: str) -> T:
        return short(text) if len(text) <= _LONGEST_SHORT_TEXT else long(text)

    return cached
