"""The lists of like records in a result, whether it is JSON, a Python literal or delimited text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.core.conversation import Call
from judge.core.language.dates import ISO_DATE, Day
from judge.core.language.names import key_words
from judge.core.memo import cached
from judge.core.parsing.strict_json import unwrap

Row = dict[str, Any]

# The closing quote is optional so that an unclosed string is scanned only once.
_PYTHON_TOKEN = re.compile(r"""'((?:[^'\\]|\\.)*+)'?|"(?:[^"\\]|\\.)*+"?|\b(?:True|False|None)\b""")
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_CELL_NUMBER = re.compile(r"[-$€£¥]{0,2}(\d{1,20}(?:\.\d{1,20})?)%?", re.ASCII)
_PERIOD = re.compile(r"((?:1[5-9]|2[01])\d\d)(?:-([01]\d))?(?:\.0)?", re.ASCII)
_PERIOD_WORDS = frozenset(["year", "date", "month", "period", "time", "年份"])


@dataclass(frozen=True)
class Table:
    """Rows are flat: a nested value sits under its dotted path, and numbers are floats."""

    rows: list[Row]

    @cached
    def columns(self) -> dict[str, list[float]]:
        columns: dict[str, list[float]] = {}
        for row in self.rows:
            for key, value in row.items():
                if isinstance(value, float):
                    columns.setdefault(key, []).append(value)
        return columns

    @cached
    def ordered(self) -> list[float]:
        return sorted(abs(value) for column in self.columns.values() for value in column)

    @cached
    def ordered_columns(self) -> dict[str, list[float]]:
        return {key: sorted(map(abs, column)) for key, column in self.columns.items()}

    def rows_on(self, period: Day) -> list[Row]:
        year, month, day = period
        return [
            row
            for (y, m, d), row in self.dated
            if (not year or y == year) and (not month or m in (0, month)) and (not day or d in (0, day))
        ]

    @cached
    def labelled(self) -> list[tuple[str, Row]]:
        """Each row with its name: the value of the first text field that is different in every row."""
        for key in list(self.rows[0])[:10]:
            labels = [row.get(key) for row in self.rows]
            names = [label for label in labels if isinstance(label, str) and 0 < len(label) < 60]
            if key != self.date_key and len(set(names)) == len(labels):
                # A letter or two turns up in any sentence, but two Chinese characters are a name.
                pairs = zip(names, self.rows, strict=True)
                return [(name, row) for name, row in pairs if len(name) > (2 if name.isascii() else 1)]
        return []

    @cached
    def date_key(self) -> str | None:
        """The one field that dates each row. With several, nothing says which a sentence means."""
        keys = [key for key, value in self.rows[0].items() if _day(key, value)]
        return keys[0] if len(keys) == 1 else None

    @cached
    def dated(self) -> list[tuple[Day, Row]]:
        key = self.date_key
        return [(day, row) for row in self.rows if (day := _day(key, row.get(key)))] if key is not None else []


def _day(key: str, value: Any) -> Day | None:
    if isinstance(value, str) and (match := ISO_DATE.match(value)):
        return Day(int(match[1]), int(match[2]), int(match[3]))
    if not _PERIOD_WORDS.isdisjoint(key_words(key)) and (match := _PERIOD.fullmatch(str(value))):
        return Day(int(match[1]), int(match[2] or 0))
    return None


def tables_of(call: Call) -> list[Table]:
    return call.once(_read_tables)


def _read_tables(call: Call) -> list[Table]:
    result = call.result
    if isinstance(result, str) and result.lstrip()[:1] in ("{", "["):
        result = unwrap(_as_json(result))
    return list(_delimited(result) if isinstance(result, str) else _nested(result))


def _as_json(literal: str) -> str:
    if '"' not in literal and "\\" not in literal and not any(name in literal for name in _CONSTANTS):
        return literal.replace("'", '"')
    return _PYTHON_TOKEN.sub(lambda m: _CONSTANTS.get(m[0], m[0]) if m[1] is None else json.dumps(m[1]), literal)


def _nested(value: Any) -> Iterator[Table]:
    children = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    is_keyed = isinstance(value, dict) and len(children) > 1 and all(_is_alike(one, children[0]) for one in children)
    if children and (isinstance(value, list) or is_keyed):
        yield Table([flat_row(child) for child in children])
    for child in children:
        if isinstance(child, (dict, list)):
            yield from _nested(child)


def _is_alike(value: Any, first: Any) -> bool:
    if isinstance(value, dict) and isinstance(first, dict):
        return not value.keys().isdisjoint(first)
    return isinstance(value, int | float) and isinstance(first, int | float)


def flat_row(value: Any) -> Row:
    return _flat(value, "", {})


def _flat(value: Any, path: str, row: Row) -> Row:
    if isinstance(value, dict):
        for key, child in value.items():
            _flat(child, f"{path}.{key[:60]}"[-120:], row)
    elif isinstance(value, str):
        row[path] = _cell(value)
    elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100:
        row[path] = float(value)
    return row


def _cell(text: str) -> float | str:
    match = _CELL_NUMBER.fullmatch(text)
    return (-1 if text[0] == "-" else 1) * float(match[1]) if match else text


def _delimited(text: str) -> Iterator[Table]:
    lines = [line for line in text.splitlines() if line.strip("|-:+ ") and not line.startswith("#")]
    for mark in ("\t", "|", ",", ";") if len(lines) > 2 else ():
        width = lines[len(lines) // 2].count(mark)
        grid = [line.split(mark) for line in lines if line.count(mark) == width] if width else []
        if len(grid) > max(2, len(lines) / 2):
            header = [name.strip() for name in grid[0]]
            yield Table([dict(zip(header, map(_cell, map(str.strip, cells)), strict=True)) for cells in grid[1:]])
            return
