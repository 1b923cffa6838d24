"""Names of tools, arguments and fields as lower-case words, in any casing style."""

import re
from functools import lru_cache

_LETTERS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ANY_WORD = re.compile(rf"{_LETTERS.pattern}|[0-9]+|[^\W\x00-\x7f]+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def name_words(name: str) -> tuple[str, ...]:
    """Only the English words, for matching against word lists."""
    return _english_words(name[:200])


def key_words(name: str) -> tuple[str, ...]:
    """Numbers and other scripts too, since they tell one field from another."""
    return _any_words(name[:100])


def plain_key(name: str) -> str:
    """One spelling for order_id, orderId and Order-ID."""
    return "".join(key_words(name))


@lru_cache(maxsize=2048)
def _english_words(name: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _LETTERS.findall(name)))


@lru_cache(maxsize=2048)
def _any_words(name: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _ANY_WORD.findall(name)))
