"""A few kilobytes that say what a very long result cannot hold, so that most calls need not read it again."""

import string
from collections.abc import Iterator
from dataclasses import dataclass

from judge.core.light.injection.orders_in_results import may_steer
from judge.core.light.provenance.sources import unfolded
from judge.core.parsing.strict_json import as_text, unwrap

_MOST_BYTES = 2**16
_WORDS_APART = bytes(
    ord(each) if each in string.ascii_lowercase + string.digits else 32 for each in map(chr, range(256))
)


@dataclass(frozen=True)
class Gist:
    # A Bloom filter: a word whose bits are not all set is not in the result.
    bits: bytes
    may_steer: bool

    def may_hold(self, value: str) -> bool:
        grouped = " ".join(value[start : start + 4] for start in range(0, len(value), 4))
        return self._has_words_of(value) or (len(value) > 12 and self._has_words_of(grouped))

    def _has_words_of(self, value: str) -> bool:
        places = (place for word in _words(value) for place in _places(word, len(self.bits)))
        return all(self.bits[byte] & bit for byte, bit in places)


def gist_of(result: str) -> Gist:
    text = unfolded(as_text(unwrap(result)) if "\\u" in result else result).lower()
    words = _words(text)
    if "\\" in text:  # the letter of an escape may or may not begin the next word
        words |= _words(text.replace("\\n", " ").replace("\\t", " "))
    bits = bytearray(min(_MOST_BYTES, 4 * len(words) + 1))
    for word in words:
        for byte, bit in _places(word, len(bits)):
            bits[byte] |= bit
    return Gist(bytes(bits), may_steer(text))


def _words(text: str) -> set[bytes]:
    return set(text.encode("ascii", "replace").translate(_WORDS_APART).split())


def _places(word: bytes, size: int) -> Iterator[tuple[int, int]]:
    spread = hash(word)
    for number in (spread, spread >> 21, spread >> 42):
        yield (number >> 3) % size, 1 << (number & 7)
