"""Suites in YAML and JSON."""

import re
from contextlib import suppress
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import documents, files, strict_json
from judge.core.parsing.documents import TAG, Document
from judge.core.parsing.json_records import read_records
from judge.core.parsing.strict_json import Path
from judge.core.parsing.text import decode, unix_lines

_PLAIN_TYPES = {
    "int": r"-?(?:0|[1-9]\d{0,30})",
    "float": r"-?(?:0|[1-9]\d{0,30})\.\d{1,30}",
    "bool": "true|false",
    "null": "null|~|",
    "merge": "<<",
}


class _PlainLoader(documents.Loader):
    """YAML's own guesses would turn no, 02134, 12:30 and 2026-01-05 into things that nobody meant."""

    MAY_USE_LIBYAML = True
    yaml_implicit_resolvers = {
        None: [(TAG + kind, re.compile(f"(?:{form})$", re.ASCII | re.I)) for kind, form in _PLAIN_TYPES.items()]
    }
    # Any other tag is ignored, so that `!!timestamp` cannot bring in a value that JSON has not.
    yaml_constructors = {
        None: documents.Loader.construct_scalar,
        **{TAG + kind: documents.Loader.yaml_constructors[TAG + kind] for kind in ("seq", "map", "int", "float")},
        **{TAG + kind: documents.Loader.yaml_constructors[TAG + kind] for kind in ("bool", "null")},
    }


class Size:
    """The limits hold for all of a suite's files together, whatever their formats."""

    def __init__(self) -> None:
        self._bytes = self._entries = self._characters = 0

    def add_file(self, data: bytes) -> None:
        self._bytes += len(data)
        if self._bytes > files.SUITE_BYTES:
            raise files.too_large("with this file, the suite", files.SUITE_BYTES)

    def add_value(self, value: Any) -> None:
        self._entries += 1
        self._characters += len(value) if isinstance(value, str) else 0
        if self._entries > documents.MOST_ENTRIES:
            raise BadInput(documents.too_many_entries(documents.MOST_ENTRIES), code="too_large")
        if self._characters > documents.MOST_CHARACTERS:
            raise BadInput(documents.too_much_text(), code="too_large")
        if isinstance(value, dict | list):
            for child in value.values() if isinstance(value, dict) else value:
                self.add_value(child)


def as_suite(document: Document) -> Document:
    """A bare list of cases, or one bare case, is a suite with no settings."""
    value = document.value
    if isinstance(value, dict) and "user_input" not in value:
        return document
    if not isinstance(value, list | dict | None):
        raise BadInput("line 1: cases: expected a list of cases, or settings with `cases`.")
    within: Path = ("cases",)
    if isinstance(value, dict):
        value, within = [value], ("cases", 0)
    return Document({"cases": value or []}, {(*within, *path): line for path, line in document.lines.items()})


def read_yaml(data: bytes) -> Document:
    return documents.read_yaml(unix_lines(decode(data)), _PlainLoader)


def read_json(data: bytes) -> Document:
    text = unix_lines(decode(data))
    # JSON is nearly always YAML too, whose parser knows lines. Only those are wanted, so it is spared the escapes.
    as_yaml = re.sub(r"\\u[dD]", r"\\u0", text.replace("\t", " "))
    try:
        document = Document(strict_json.loads(text))
    except BadInput as error:
        if error.code == "broken_json" and "Extra data" in str(error):
            return read_json_lines(data)
        if "appears twice" in str(error):
            documents.read_yaml(as_yaml, _PlainLoader)  # which says the same, with the line
        raise BadInput(str(error) if " line " in str(error) else f"line 1: {error}") from None
    Size().add_value(document.value)
    with suppress(BadInput):
        document.lines = documents.read_yaml(as_yaml, _PlainLoader).lines
    return document


def read_json_lines(data: bytes) -> Document:
    document = Document([])
    for index, record in enumerate(read_records(data)):
        document.lines[index,] = record.line
        try:
            document.value.append(record.load())
        except BadInput as error:
            raise BadInput(f"line {record.line}: {error}", code=error.code) from None
    return document
