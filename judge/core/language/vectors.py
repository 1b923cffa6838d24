"""How close two English words are in meaning. Each word is a string of bits, so comparing two takes one XOR."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

from judge.core.language.words import stem
from judge.core.memo import cached

BITS = 512
_WIDTH = BITS // 8


@cache
def _table() -> tuple[dict[str, int], bytes]:
    """The file is the words, commonest first, then a line break, then their bits. scripts/build_vectors.py makes it."""
    listed, _, codes = files("judge.core.language").joinpath("vectors.bin").read_bytes().partition(b"\n")
    return {word: rank for rank, word in enumerate(listed.decode().split())}, codes


@lru_cache(maxsize=8192)
def _entry(word: str) -> tuple[str, int, int]:
    """The word's root, rank and bits. A word that the table lacks has no bits."""
    ranks, codes = _table()
    root = stem(word)
    rank = next((ranks[form] for form in (word, word.removesuffix("s"), root + "e", root) if form in ranks), None)
    if rank is None:
        return root, len(ranks), 0
    return root, rank, int.from_bytes(codes[rank * _WIDTH : (rank + 1) * _WIDTH])


class WordBag:
    def __init__(self, words: Sequence[str]) -> None:
        self._words, self._roots = words, set(map(stem, words))

    @cached
    def _codes(self) -> list[int]:
        return [code for _, _, code in map(_entry, self._words) if code]

    def has_root_of(self, words: Sequence[str]) -> bool:
        return not self._roots.isdisjoint(map(stem, words))

    def closeness(self, word: str) -> float:
        """The cosine between the word and its nearest in the bag: 1 for the same root, near 0 for a stranger."""
        root, _, code = _entry(word)
        if root in self._roots:
            return 1.0
        if not code or not self._codes:
            return 0.0
        return math.cos(math.pi * min([(code ^ other).bit_count() for other in self._codes]) / BITS)


def rarity(word: str) -> float:
    """From 0.5 for the commonest words to 1 for the rarest."""
    return min(1.0, max(0.5, math.log(_entry(word)[1] + 1) / 8))


def is_english(word: str) -> bool:
    return len(word) == 1 or _entry(word)[2] != 0
