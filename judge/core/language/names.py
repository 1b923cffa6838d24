"""Names of tools, arguments and fields as lower-case words, in any casing style."""

import re
from functools import lru_cache

_LETTERS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ANY_WORD = re.compile(rf"{_LETTERS.pattern}|[0-9]+|[^\W\x00-\x7f]+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def name_words(name: str) -> tuple[str, ...]:
    """Only the English words, for matching against word lists."""
    return _split(_LETTERS, name[:200])


def key_words(name: str) -> tuple[str, ...]:
    """Numbers and other scripts too, since they tell one field from another."""
    return _split(_ANY_WORD, name[:100])


def plain_key(name: str) -> str:
    """One spelling for order_id, orderId and Order-ID."""
    return "".join(key_words(name))


@lru_cache(maxsize=8192)
def _split(word: re.Pattern[str], name: str) -> tuple[str, ...]:
    return tuple(found.lower() for found in word.findall(name))
