"""Tables as CSV. Agents choose much of the text, and a spreadsheet must neither run it nor reinterpret it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from django.http import HttpResponse

from judge.core.parsing.text import printable

# Anything that does not begin with a letter may be read as a formula, a number or a date. So may these.
_REINTERPRETED = re.compile(r"(?i)true$|false$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d")
# These stay as they are: a JSON object, a UUID, and a moment with its zone.
_LEFT_ALONE = re.compile(r'\{["}]|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$|\d{4}-\d\d-\d\dT[\d:]{8}\+00:00$')
# A spreadsheet set to split at semicolons or tabs would start a new cell here.
_SPLIT_FORMULA = re.compile(r"""([;\t\r\n])(?=[\s"]*[=+\-@])""")


def cell(value: object) -> object:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if not isinstance(value, str) or not value:
        return value
    text = _SPLIT_FORMULA.sub(r"\1'", printable(value))
    is_safe = _LEFT_ALONE.match(text) or (text[0].isalpha() and not _REINTERPRETED.match(text))
    return text if is_safe else f"'{text}"


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    line = io.StringIO()
    line.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], (map(cell, each) for each in rows)):
        writer.writerow(row)
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def as_file(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def csv_response(name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> HttpResponse:
    return HttpResponse(csv_lines(header, rows), content_type="text/csv; charset=utf-8", headers=as_file(f"{name}.csv"))
