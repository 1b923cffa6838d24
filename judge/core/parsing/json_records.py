"""A file of JSON records, as people save one: JSON Lines, one array, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import strict_json
from judge.core.parsing.text import decode, unix_lines

_GAP = re.compile(r"[\s\ufeff]*")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_NEXT_AT_MARGIN = re.compile(r"\n(?=[^\s}\]])")
_scan = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class Record:
    line: int
    text: str

    def load(self, *, spare: tuple[str, ...] = ()) -> Any:
        if _UNDECODED.search(self.text):
            raise BadInput("The text is not UTF-8 or UTF-16. Save the file as UTF-8.", code="encoding")
        if len(self.text.encode()) > strict_json.MAX_BYTES:
            raise BadInput("The request is larger than 4 MB.", code="too_large")
        return strict_json.loads(self.text, spare=spare)


def read_records(data: bytes) -> Iterator[Record]:
    """A broken line is still yielded, so that it costs no other its answer. A broken array is refused whole."""
    text = unix_lines(decode(data, errors="surrogateescape"))
    start = _skip(_GAP, text, 0)
    spans = _array_items(text, start) if _is_one_array(text, start) else _values(text)
    line, counted = 1, 0
    for start, end in spans:
        line += text.count("\n", counted, start)
        counted = start
        yield Record(line, text[start:end])


def _skip(gap: re.Pattern[str], text: str, position: int) -> int:
    found = gap.match(text, position)
    return found.end() if found else position


def _is_one_array(text: str, start: int) -> bool:
    """Not so when more follows, as in a file with an array on each line."""
    if not text.startswith("[", start):
        return False
    try:
        _, end = _scan(text, start)
    except json.JSONDecodeError as error:
        raise strict_json.broken(error) from None
    except (ValueError, RecursionError):
        raise BadInput("The array is nested too deep, or holds a number too long.", code="broken_json") from None
    rest = _skip(_GAP, text, end)
    if rest < len(text) and "\n" in text[start:end]:
        raise strict_json.broken(json.JSONDecodeError("Extra data", text, rest))
    return rest == len(text)


def _array_items(text: str, opening: int) -> Iterator[tuple[int, int]]:
    start = _skip(_BETWEEN_ITEMS, text, opening + 1)
    while text[start] != "]":
        _, end = _scan(text, start)
        yield start, end
        start = _skip(_BETWEEN_ITEMS, text, end)


def _values(text: str) -> Iterator[tuple[int, int]]:
    start = _skip(_GAP, text, 0)
    while start < len(text):
        end = text.find("\n", start)
        if end < 0:
            end = len(text)
        if text[start:end].strip() == "{":
            end = _end_of_indented_object(text, start)
        yield start, end
        start = _skip(_GAP, text, end)


def _end_of_indented_object(text: str, start: int) -> int:
    try:
        return _scan(text, start)[1]
    except (ValueError, RecursionError):
        following = _NEXT_AT_MARGIN.search(text, start)
        return following.start() if following else len(text)
