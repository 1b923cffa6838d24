"""A file of JSON records, as people save one: JSON Lines, one array, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.core import strict_json
from judge.core.errors import BadInput
from judge.core.text import encoding_of, unix_lines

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
    """The items of a file that is one array. A broken item ends it, since nothing marks where the next begins."""
    position = _skip(text, 0)
    if not text.startswith("[", position):
        return None
    opens_alone = text.startswith("\n", position + 1)
    spans = [(position, position)]
    while not text.startswith("]", position := _skip(text, position + 1)):
        end = _value_end(text, position)
        if end is None or text[(after := _skip(text, end)) : after + 1] not in (",", "]"):
            # With nothing left, the whole text is the broken record: the file was cut short.
            rest = position if end is None and position < len(text) else spans[0][0]
            return [*spans, (rest, len(text))] if opens_alone or len(spans) > 1 else None
        spans.append((position, end))
        position = after
        if text[after] == "]":
            break
    return spans if _skip(text, position + 1) == len(text) else None


def _spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while (start := _skip(text, position)) < len(text):
        position = text.find("\n", start) % (len(text) + 1)
        if text[start:position].strip() == "{":
            following = _NEXT_AT_MARGIN.search(text, start)
            position = _value_end(text, start) or (following.start() if following else len(text))
        yield start, position
