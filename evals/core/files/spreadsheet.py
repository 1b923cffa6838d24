"""Cases in a table, as a spreadsheet saves one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from evals.core.suite import MOST_CASES, Case
from judge.core.errors import BadInput
from judge.core.language.dates import find_dates
from judge.core.parsing import strict_json
from judge.core.parsing.documents import Document
from judge.core.parsing.text import clip, decode, suggestion, unix_lines

_DELIMITERS = ",;\t|"
_COLUMNS = (*Case.model_fields, "type")
_MOST_COLUMNS = 16_384  # as in Excel
_PLAIN = ("id", "scene", "scoring_standard")
_STRUCTURED = ("expected_calls", "forbidden_calls", "baseline")
# A number that the spreadsheet shortened for display, which loses its digits.
_SHORTENED = re.compile(r"\d[.,]\d+E\+\d\d")
# Excel's plain CSV is Windows-1252 in the West. Read as that, another script comes out as runs of accents.
_GARBLED = re.compile("[\xa1-\xff]{4}|\ufffd")

Row = tuple[int, list[str]]


def read_table(data: bytes) -> Document:
    text = unix_lines(_text(data))
    delimiter = next((mark for mark in _DELIMITERS if _has_header(text, mark)), None)
    if delimiter is None:
        raise BadInput("line 1: user_input: no row names the columns id and user_input.")
    rows = _rows(text, delimiter)
    header = next((row for row in rows if _is_header(row[1])), None)
    if header is None:
        raise BadInput("line 1: not valid CSV: the row that names the columns is inside quotes.")
    columns = _columns(*header)
    document = Document([])
    for line, cells in rows:
        if any(cells) and not _is_header(cells):
            if len(document.value) == MOST_CASES:
                raise BadInput(f"line {line}: cases: a suite has at most {MOST_CASES:,}.")
            document.lines[len(document.value),] = line
            document.value.append(_case(columns, cells, line))
    return document


def _text(data: bytes) -> str:
    try:
        return decode(data)
    except BadInput:
        text = data.decode("cp1252", errors="replace")
        if _GARBLED.search(text):
            raise
        return text


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) > _MOST_COLUMNS:
                raise BadInput(f"line {line}: a table has at most {_MOST_COLUMNS:,} columns.")
            if any(cells):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            problem = f"a cell has at most {csv.field_size_limit():,} characters. Is a quote unclosed?"
            raise BadInput(f"line {line}: {problem}") from None
        raise BadInput(f"line {line}: not valid CSV, perhaps through an unclosed quote: {error}.") from None


def _key(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _is_header(cells: list[str]) -> bool:
    return {"id", "user_input"} <= set(map(_key, cells))


def _has_header(text: str, delimiter: str) -> bool:
    lines = text.split("\n", 50)[:50]
    return any(_is_header(line.replace('"', "").split(delimiter, _MOST_COLUMNS)) for line in lines)


def _columns(line: int, headings: list[str]) -> list[str]:
    columns = list(map(_key, headings))
    for column, count in Counter(filter(None, columns)).items():
        if column not in _COLUMNS and not column.startswith(("#", "note")):
            advice = suggestion(column, _COLUMNS) or " Start its name with # to have it ignored."
            raise BadInput(f"line {line}: {clip(column)}: unknown column.{advice}")
        if count > 1:
            raise BadInput(f"line {line}: {clip(column)}: this column appears twice.")
    return columns


def _case(columns: list[str], cells: list[str], line: int) -> dict[str, Any]:
    case = {}
    for index, cell in enumerate(cells):
        column = columns[index] if index < len(columns) else ""
        if cell and not column and index > columns.index("id"):
            raise BadInput(f"line {line}: column {index + 1}: it has no heading. Quote cells that hold the separator.")
        if cell and column in _COLUMNS:
            try:
                case[column] = _cell(column, cell)
            except BadInput as error:
                raise BadInput(f"line {line}: {column}: {error}") from None
    return case


def _cell(column: str, cell: str) -> Any:
    if _SHORTENED.fullmatch(cell):
        raise BadInput(f"the spreadsheet shortened a number to {cell}. Format the column as text and type it again.")
    if column in _PLAIN:
        return cell
    if column in ("kind", "type"):
        return cell.lower()
    if column == "added":
        return _day(cell)
    if (column in _STRUCTURED and cell[0] in "[{") or cell.startswith(('["', "[[", "[]")):
        return strict_json.loads(cell)
    if cell[0] == "[":
        with suppress(BadInput):
            return strict_json.loads(cell)
    if column in _STRUCTURED and "(" not in cell:
        cell = re.sub("[,;|]", "\n", cell)
    if column == "forbidden_outputs":
        return cell
    # A line break in a message is part of it. In the other columns it starts the next item.
    return cell if column == "user_input" else [item.strip() for item in cell.split("\n") if item.strip()]


def _day(cell: str) -> date:
    days = {reading.as_date() for written in find_dates(cell) for reading in written.readings} - {None}
    if len(days) != 1 or (day := days.pop()) is None:
        raise BadInput(f"{clip(cell)} is not one clear date. Write it as YYYY-MM-DD.")
    return day
