"""A file of JSON records, as people save one: JSON Lines, one array, or indented objects one after another."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, cast

from judge.core.errors import BadInput
from judge.core.parsing import files, strict_json

# For a command that keeps them all. `check` keeps none.
MOST_RECORDS = 250_000
# Each takes twenty times the memory of its text.
_MOST_BRACKETS = 4_000_000
_MOST_BROKEN_IN_A_ROW = 100
# An array up to this size is read through before its first item is given out.
_CHECKED_FIRST = 16 * files.MB
_PIECE = 64 * 1024
# No token but a string is longer, so what the scanner says this far before the text's end does not hang on the rest.
_MARGIN = 16

_GAP = re.compile(r"[\s\ufeff]*")
_LINE_END = re.compile("\n")
_NEXT_AT_MARGIN = re.compile(r"\n(?=[^\s}\]])")
_UNDECODED = re.compile("[\udc80-\udcff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_OPENS_AN_OBJECT = re.compile(r'^[\[ \t]*\{\s*"', re.MULTILINE)
_NOT_TEXT = "The text is not UTF-8 or UTF-16. Save the file as UTF-8."
# Only the end of a value is wanted, so its objects are dropped as they are read.
_scan = json.JSONDecoder(object_pairs_hook=len).raw_decode


@dataclass(frozen=True)
class Record:
    line: int
    text: str

    def load(self, *, spare: tuple[str, ...] = ()) -> Any:
        if not self.text.isascii() and _UNDECODED.search(self.text):
            raise BadInput(_NOT_TEXT, code="encoding")
        if len(self.text.encode()) > strict_json.MAX_BYTES:
            raise BadInput("The request is larger than 4 MB.", code="too_large")
        return strict_json.loads(self.text, spare=spare)


def stream_records(file: IO[bytes]) -> Iterator[Record]:
    """Each record as soon as it has arrived. A broken line is still yielded, so that it costs no other its answer."""
    window = _Window(file)
    window.skip_gap()
    return _array_items(window) if _is_one_array(window) else _while_it_is_json(_values(window))


def read_records(data: bytes) -> Iterator[Record]:
    """For a caller that keeps what it reads."""
    # Counting is quick, and what the caller does with each record is not.
    if any(islice(stream_records(io.BytesIO(data)), MOST_RECORDS, None)):
        raise BadInput(f"it has more than {MOST_RECORDS:,} records, which is the limit.", code="too_large")
    return stream_records(io.BytesIO(data))


class _Window:
    """The text from the record being read to as far as the file has been read. Offsets count from that record."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = cast(io.BufferedIOBase, file)
        head = file.read(4)
        decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("surrogateescape")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._start, self._column, self.line, self._has_ended = 0, 0, 1, False
        self._text = self._decoded(head)
        self._read_more()
        if _CONTROL.search(self._text) and not _OPENS_AN_OBJECT.search(self._text):
            raise BadInput("it is a binary file, not JSON. If it is packed, unpack it first.", code="encoding")

    @property
    def next_character(self) -> str:
        """After `skip_gap`, it is empty only at the end of the file."""
        return self._text[self._start : self._start + 1]

    def peek(self, length: int) -> str:
        return self._text[self._start : self._start + length]

    def take(self, length: int) -> Record:
        record = Record(self.line, self.peek(length))
        self._start += length
        self.line, self._column = self._place_after(record.text)
        return record

    def skip_gap(self) -> None:
        skipped = 0
        while True:
            gap = _GAP.match(self._text, self._start)
            skipped += len(self.take(len(gap[0]) if gap else 0).text)
            if skipped > files.RECORD_BYTES:
                raise files.too_large(f"line {self.line}: the blank space before it", files.RECORD_BYTES)
            if self.next_character or not self._read_more():
                return

    def length_until(self, pattern: re.Pattern[str]) -> int:
        while not (found := pattern.search(self._text, self._start)):
            if not self._read_more():
                return len(self._text) - self._start
        return found.start() - self._start

    def length_of_value(self, most: int | None = None) -> int | None:
        """None once it has run on past `most`."""
        while True:
            failure = None
            try:
                end = _scan(self._text, self._start)[1]
            except json.JSONDecodeError as error:
                end = len(self._text) if error.msg.startswith("Unterminated") else error.pos
                failure = self.broken(error.msg, error.pos - self._start)
            except (ValueError, RecursionError):
                problem = "the JSON is nested too deep, or holds a number too long."
                raise BadInput(f"line {self.line}: {problem}", code="broken_json") from None
            length = end - self._start
            if most and length > most:
                return None
            if end + _MARGIN < len(self._text) or not self._read_more():
                break
        if failure:
            raise failure
        return length

    def is_last(self, length: int) -> bool:
        """Whether only blank space follows that many characters."""
        while _GAP.fullmatch(self._text, self._start + length):
            if not self._read_more():
                return True
        return False

    def broken(self, problem: str, offset: int = 0) -> BadInput:
        error = json.JSONDecodeError(problem, "", 0)
        error.lineno, column = self._place_after(self.peek(offset))
        error.colno = column + 1
        return strict_json.broken(error)

    def _place_after(self, text: str) -> tuple[int, int]:
        if breaks := text.count("\n"):
            return self.line + breaks, len(text) - text.rfind("\n") - 1
        return self.line, self._column + len(text)

    def _read_more(self) -> bool:
        if self._has_ended:
            return False
        held = len(self._text) - self._start
        if held > files.RECORD_BYTES:
            raise files.too_large(f"line {self.line}: the record", files.RECORD_BYTES)
        # A long record is scanned anew after each read, so the reads grow with it.
        is_long = held > 4 * _PIECE
        data = self._file.read(min(held, files.RECORD_BYTES + 1 - held)) if is_long else self._file.read1(_PIECE)
        added = self._decoded(data)
        self._text, self._start = self._text[self._start :] + added, 0
        if is_long and self._text.count("[") + self._text.count("{") > _MOST_BRACKETS:
            raise BadInput(
                f"line {self.line}: a record may open at most {_MOST_BRACKETS:,} brackets.", code="too_large"
            )
        self._has_ended = not data
        return bool(data or added)

    def _decoded(self, data: bytes) -> str:
        try:
            return self._decoder.decode(data, final=not data)
        except UnicodeError:
            raise BadInput(_NOT_TEXT, code="encoding") from None


def _is_one_array(window: _Window) -> bool:
    """Not so when more follows, as in a file with an array on each line."""
    if window.next_character != "[":
        return False
    length = window.length_of_value(_CHECKED_FIRST)
    if length is None or window.is_last(length):
        return True
    if "\n" not in window.peek(length):
        return False
    window.take(length)
    window.skip_gap()
    raise window.broken("Extra data")


def _array_items(window: _Window) -> Iterator[Record]:
    window.take(1)
    window.skip_gap()
    while window.next_character != "]":
        yield window.take(window.length_of_value() or 0)
        window.skip_gap()
        if window.next_character not in (",", "]"):
            raise window.broken("Expecting ',' delimiter")
        if window.next_character == ",":
            window.take(1)
            window.skip_gap()
            if window.next_character == "]":
                raise window.broken("Expecting value")
    window.take(1)
    window.skip_gap()
    if window.next_character:
        raise window.broken("Extra data")


def _values(window: _Window) -> Iterator[Record]:
    while window.next_character:
        length = window.length_until(_LINE_END)
        if window.peek(length).rstrip() == "{":
            length = _length_of_indented_object(window)
        yield window.take(length)
        window.skip_gap()


def _length_of_indented_object(window: _Window) -> int:
    try:
        return window.length_of_value() or 0
    except BadInput as error:
        if error.code != "broken_json":
            raise
        return window.length_until(_NEXT_AT_MARGIN)


def _while_it_is_json(records: Iterable[Record]) -> Iterator[Record]:
    """A file of another kind would otherwise get an error for each of its lines."""
    broken = 0
    for record in records:
        is_bracketed = record.text[0] in "{[" and record.text.rstrip()[-1] in "}]"
        broken = 0 if is_bracketed else broken + 1
        if broken > _MOST_BROKEN_IN_A_ROW:
            problem = f"more than {_MOST_BROKEN_IN_A_ROW} lines in a row are no JSON records, so the rest is not read."
            raise BadInput(f"line {record.line}: {problem}", code="broken_json")
        yield record
