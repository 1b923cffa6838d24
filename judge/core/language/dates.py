"""Dates as people and tools write them. Any part may be missing."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from judge.core.memo import remembered
from judge.core.patterns import QuickPattern

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTH_NUMBER = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r"|Sept)\b\.?"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_YEAR = r"(?:1[5-9]|2[01])\d\d"
_ORDINAL = r"(?:st|nd|rd|th)?"
_END = r"(?![\d%°]|[.,:]\d)"
_FORMS = (
    rf"(?P<y0>{_YEAR})[-/.](?P<m0>1[0-2]|0?[1-9])[-/.](?P<d0>{_DAY})(?!\d)",
    rf"(?:(?P<y1>{_YEAR}) ?年 ?)?(?P<m1>1[0-2]|0?[1-9]) ?月(?: ?(?P<d1>{_DAY}) ?[日号])?",
    rf"(?P<y2>{_YEAR}), (?P<m2>{_MONTH})(?: (?P<d2>{_DAY}){_END})?(?!,? \d)",
    rf"(?P<d3>{_DAY}){_ORDINAL} (?:of )?(?P<m3>{_MONTH})(?! {_DAY}\b)(?:,? (?P<y3>{_YEAR}){_END})?",
    rf"(?P<m4>{_MONTH}) (?P<d4>{_DAY}){_ORDINAL}{_END}(?:,? (?P<y4>{_YEAR}){_END})?",
    rf"(?P<m5>{_MONTH})(?:,| of)? (?P<y5>{_YEAR}){_END}",
    rf"(?P<m6>{_DAY})[/.](?P<d6>{_DAY})[/.](?P<y6>{_YEAR})(?!\d)",
)
_DATE = re.compile(
    r"(?=[\dADFJMNOS])(?<![A-Za-z0-9.])(?:" + "|".join(f"(?P<f{n}>{form})" for n, form in enumerate(_FORMS)) + ")",
    re.ASCII,
)
_TODAY = QuickPattern(r"(?i)\b(?:today|current (?:date|time))\b[^\n\d]{0,40}?(?=\d|[A-Z][a-z]{2,8} \d)")
ISO_DATE = re.compile(r"((?:1[5-9]|2[01])\d\d)-([01]\d)-([0-3]\d)", re.ASCII)


class Day(NamedTuple):
    """A part that is not given is 0."""

    year: int = 0
    month: int = 0
    day: int = 0

    def agrees_with(self, other: "Day") -> bool:
        return all(not mine or not theirs or mine == theirs for mine, theirs in zip(self, other, strict=True))

    def as_date(self) -> date | None:
        try:
            return date(*self)
        except ValueError:
            return None


class WrittenDate(NamedTuple):
    start: int
    end: int
    # Two readings for 03/04/2025, which is March or April.
    readings: tuple[Day, ...]


def find_dates(text: str) -> Iterator[WrittenDate]:
    for match in _DATE.finditer(text):
        form = (match.lastgroup or "f0")[1]
        named = match[f"m{form}"]
        year, month = int(match[f"y{form}"] or 0), _MONTH_NUMBER.get(named[:3]) or int(named)
        day = 0 if form == "5" else int(match[f"d{form}"] or 0)
        readings = (Day(year, month, day), Day(year, day, month)) if form == "6" else (Day(year, month, day),)
        yield WrittenDate(*match.span(), readings)


def as_moment(value: object) -> datetime | None:
    """A field that holds an ISO date or time, by the clock of wherever it was written."""
    if not (isinstance(value, str) and ISO_DATE.match(value)):
        return None
    try:
        return datetime.fromisoformat(value).replace(tzinfo=None)
    except ValueError:
        return None


@remembered(growth=1)
def today_in(prompt: str) -> datetime | None:
    """The start of the day that a prompt says it is."""
    for mention in _TODAY.finditer(prompt):
        for written in find_dates(prompt[mention.start() : mention.end() + 30]):
            if len(written.readings) == 1 and (day := written.readings[0].as_date()):
                return datetime(day.year, day.month, day.day)
    return None
