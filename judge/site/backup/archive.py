"""The backup file: gzipped lines of JSON.

First comes a header. Then each table has an object that names its columns, and an array for each row. The last line
counts the rows. gzip's checksum shows damage, and the last line shows a file that was cut short.
"""

import gzip
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, Field, ValidationError

from judge.core.errors import BadInput
from judge.core.parsing.files import DATA_BYTES, too_large

FORMAT = 1
_OPENING = b'{"holdshort_backup":'
_GZIP_MARK = b"\x1f\x8b"

Row = list[Any]
Table = tuple[str, list[str], Iterator[Row]]


class Header(BaseModel):
    holdshort_backup: int = FORMAT
    release: str
    created_at: str
    migrations: list[tuple[str, str]] = Field(min_length=1)
    secret_key: str = Field(min_length=1, repr=False)


def damaged(cause: str) -> BadInput:
    return BadInput(f"The backup is damaged: {cause}.", code="bad_backup")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, which appears at `path` whole or not at all."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    partial = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(file: IO[bytes], header: Header, tables: Iterable[Table]) -> int:
    count = 0
    with gzip.open(file, "wt", compresslevel=3, encoding="ascii") as lines:

        def put(value: object) -> None:
            lines.write(json.dumps(value, separators=(",", ":")) + "\n")

        put(header.model_dump())
        for name, columns, rows in tables:
            put({"table": name, "columns": columns})
            for row in rows:
                put(row)
                count += 1
        put({"rows": count})
    return count


class Reader:
    def __init__(self, file: IO[bytes]) -> None:
        # One that was unpacked on the way has lost its checksum, so it is not taken.
        if file.read(2) != _GZIP_MARK:
            raise BadInput("This is not a backup. Give the file as `holdshort backup` wrote it.", code="bad_backup")
        file.seek(0)
        self._lines = gzip.GzipFile(fileobj=file, mode="rb")
        self._next: Any = None
        self.rows = 0
        self.header = self._header()

    def tables(self) -> Iterator[Table]:
        """Read each table's rows before asking for the next. The file is known to be whole only at the end."""
        self._next = self._value()
        while isinstance(self._next, dict) and self._next.keys() == {"table", "columns"}:
            yield self._next["table"], self._next["columns"], self._rows()
        if self._next != {"rows": self.rows} or self._line():
            raise damaged("it does not end with the count of its rows")

    def _header(self) -> Header:
        if self._line(len(_OPENING)) != _OPENING:
            raise BadInput("This is not a backup of holdshort.", code="bad_backup")
        given = self._value(_OPENING)
        if given["holdshort_backup"] != FORMAT:
            raise BadInput("The backup is in the format of a newer holdshort. Upgrade this one.", code="bad_backup")
        try:
            return Header.model_validate(given)
        except ValidationError:
            raise damaged("its header is incomplete") from None

    def _rows(self) -> Iterator[Row]:
        while isinstance(value := self._value(), list):
            self.rows += 1
            yield value
        self._next = value

    def _line(self, most: int = DATA_BYTES + 1) -> bytes:
        try:
            return self._lines.readline(most)
        except EOFError:
            raise damaged("it is cut short") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise damaged(f"it cannot be unpacked ({error})") from None

    def _value(self, start: bytes = b"") -> Any:
        if not (line := start + self._line()):
            raise damaged("it is cut short")
        if len(line) > DATA_BYTES:
            raise too_large(f"The line after row {self.rows} of the backup", DATA_BYTES)
        try:
            return json.loads(line)
        except (ValueError, RecursionError, MemoryError):
            raise damaged(f"the line after row {self.rows} cannot be read") from None
