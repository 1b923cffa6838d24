"""How large a file may be, and reading one without ever holding more than that."""

import gzip
import io
import zlib
from typing import IO

from judge.core.errors import BadInput

MB = 1024 * 1024
POLICY_BYTES = 2 * MB
PROMPT_BYTES = 4 * MB
SCORER_BYTES = 4 * MB
SUITE_BYTES = 8 * MB
# One line, object or item among a file's JSON records.
RECORD_BYTES = 64 * MB
# Transcripts, labelled steps and recorded runs, which are kept in memory together. Also one row of a backup.
DATA_BYTES = 200 * MB


def too_large(what: str, most: int) -> BadInput:
    return BadInput(f"{what} is larger than {most // MB} MB, which is the limit.", code="too_large")


def read_whole(file: IO[bytes] | gzip.GzipFile, most: int, what: str = "the file") -> bytes:
    """In pieces, since a pipe has no size to ask for and may never end."""
    held = io.BytesIO()
    while piece := file.read(MB):
        held.write(piece)
        if held.tell() > most:
            raise too_large(what, most)
    return held.getvalue()


def unzipped(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return read_whole(gzip.GzipFile(fileobj=io.BytesIO(data)), DATA_BYTES, "unpacked, the file")
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"it starts as gzip, but cannot be unpacked: {error}") from None
