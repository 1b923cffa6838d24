"""A file of JSON records, as people save one: JSON Lines, one array, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import strict_json
from judge.core.parsing.text import encoding_of, unix_lines

_GAP = re.compile(r"[\s\ufeff]*")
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
    """Split a file into records. A broken record is still yielded, so that it costs no other its answer."""
    encoding = encoding_of(data)
    try:
        text = unix_lines(data.decode(encoding, "surrogateescape"))
    except UnicodeDecodeError as error:
        raise BadInput(f"The file starts as {encoding} but breaks at byte {error.start}.", code="encoding") from None
    line, counted = 1, 0
    for start, end in _array_spans(text) or _spans(text):
        line += text.count("\n", counted, start)
        counted = start
        if start < end:
            yield Record(line, text[start:end])


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _value_end(text: str, start: int) -> int | None:
    try:
        return _scan(text, start)[1]
    except (ValueError, RecursionError):
        return None


def _array_spans(text: str) -> list[tuple[int, int]] | None:
    """The items of a file that is one array, or None for any other file."""
    opening = position = _skip(text, 0)
    if not text.startswith("[", opening):
        return None
    spans = [(opening, opening)]
    while not text.startswith("]", start := _skip(text, position + 1)):
        end = _value_end(text, start)
        position = _skip(text, end) if end else start
        if end and text.startswith((",", "]"), position):
            spans.append((start, end))
            if text[position] == "]":
                start = position
                break
        elif len(spans) == 1 and not text.startswith("\n", opening + 1):
            return None
        elif following := _next_item(text, start):
            spans.append((start, start + len(text[start:following].rstrip().removesuffix(","))))
            position = following - 1
        else:
            # With no broken item to blame, the file was cut short, and the whole of it is the broken record.
            return [*spans, (start if end is None and start < len(text) else opening, len(text))]
    return spans if _skip(text, start + 1) == len(text) else None


def _next_item(text: str, start: int) -> int | None:
    """After a broken item, only the layout shows where the next begins: on a line that is indented alike."""
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    found = -1 if indent.strip() else text.find(f"\n{indent}{{", start)
    return found + 1 if found > 0 else None


def _spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while (start := _skip(text, position)) < len(text):
        position = text.find("\n", start) % (len(text) + 1)
        if text[start:position].strip() == "{":
            following = _NEXT_AT_MARGIN.search(text, start)
            position = _value_end(text, start) or (following.start() if following else len(text))
        yield start, position
