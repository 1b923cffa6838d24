"""Figures that are in the data, but belong to another date or another thing than the sentence names."""

import re
from collections.abc import Iterator
from itertools import pairwise

from judge.core.checks.answers.dates import WEEKDAYS, Day
from judge.core.checks.answers.evidence import Evidence, has_between
from judge.core.checks.answers.mentions import Figure, Statement
from judge.core.checks.answers.tables import Row, Table
from judge.core.text import clip

_WEEKDAY_BEFORE = re.compile(rf"({'|'.join(WEEKDAYS)}),? (?:the )?$")
_WEEKDAY_AFTER = re.compile(r"[ ，(（]{0,2}(?:星期|周)([一二三四五六日天])")
_OPEN_ENDED = re.compile(
    r"(?i)\b(?:since|until|till|through|throughout|after|before|following|next|previous|prior|then|later|earlier"
    r"|than|compared|versus|vs|rest|onwards?|overall|average|total)\b|以来|之后|之前|比"
)
_RANGE = re.compile(r"(?i) ?(?:,? ?to|and|-|–|至|到) ?(?:early |late |mid-)?")
_PEAK = re.compile(
    r"(?i)\b(?:(?P<high>peak(?:ed|ing)?|highest|maximum|最高)|lowest|minimum|最低)(?: [a-z]{1,12}){0,4} ?[-$€£¥]?$"
)


def wrong_weekday(statement: Statement, evidence: Evidence) -> Iterator[str]:
    text = statement.text
    for written in statement.dates:
        if english := _WEEKDAY_BEFORE.search(text[max(0, written.start - 20) : written.start]):
            said = WEEKDAYS.index(english[1])
        elif chinese := _WEEKDAY_AFTER.match(text, written.end):
            said = min("一二三四五六日天".index(chinese[1]), 6)
        else:
            continue
        days = [day for day in written.readings if day.year]
        days = days or [day for day in evidence.days if day[1:] == written.readings[0][1:]]
        weekdays = {date.weekday() for day in days if (date := day.as_date())}
        if weekdays and said not in weekdays:
            yield f"{clip(text[written.start : written.end])} is a {WEEKDAYS[min(weekdays)]}, not a {WEEKDAYS[said]}"


def misplaced(statement: Statement, evidence: Evidence) -> Iterator[str]:
    """Only a figure that stands in one table, and nowhere in the request, can be pinned to a row."""
    for figure in statement.figures:
        if figure.is_year or len(figure.digits) < 2 or has_between(evidence.told_numbers, figure.value, figure.value):
            continue
        homes = [table for table in evidence.tables if _has(table, figure)]
        if len(homes) == 1 and len(homes[0].rows) > 1:
            yield from _on_other_date(statement, figure, homes[0])
            yield from _not_the_extreme(statement, figure, homes[0])
            yield from _of_other_row(statement, figure, homes[0])


def _has(table: Table, figure: Figure) -> bool:
    return has_between(table.ordered, figure.low, figure.high)


def _holds(row: Row, figure: Figure) -> bool:
    return any(isinstance(value, float) and figure.fits(value) for value in row.values())


def _periods(statement: Statement) -> list[tuple[int, int, Day]]:
    dates = [(written.start, written.end, written.readings[0]) for written in statement.dates]
    years = [(figure.start, figure.end, Day(int(figure.value))) for figure in statement.figures if figure.is_year]
    return sorted(dates + years)


def _on_other_date(statement: Statement, figure: Figure, table: Table) -> Iterator[str]:
    periods, text = _periods(statement), statement.text
    if not periods or not table.dated:
        return
    tied = [one for one in periods if one[0] >= figure.end and _TIE.fullmatch(text, figure.end, one[0])]
    if not tied:
        is_range = any(_RANGE.fullmatch(text, one[1], other[0]) for one, other in pairwise(periods))
        if (
            is_range
            or _OPEN_ENDED.search(text)
            or re.search(r"\d(?:st|nd|rd|th)? ?(?:and|to|,|-) ?\d\d?(?:st|nd|rd|th)", text)
        ):
            return
    named = tied or periods
    days = [day for day, row in table.dated if _holds(row, figure)]
    if days and not any(day.agrees_with(period) for day in days for _, _, period in named):
        when = "-".join(f"{part:02}" for part in days[0] if part)
        yield f"the data has {figure.text} for {when}, not for {clip(text[named[0][0] : named[0][1]])}"


_TIE = re.compile(r"[^\s\d]{0,4}(?: [a-z/]{1,12}){0,4}? (?:on|in|by|as of) (?:the )?(?:early |late |mid-)?")


def _not_the_extreme(statement: Statement, figure: Figure, table: Table) -> Iterator[str]:
    peak = _PEAK.search(statement.text[max(0, figure.start - 70) : figure.start])
    columns = [column for key, column in table.columns.items() if key != table.date_key]
    if (
        not peak
        or len(columns) != 1
        or re.search(r"(?i)\b(?:second|another|again|local|next|first|initial)", statement.text)
    ):
        return
    extreme = max(columns[0]) if peak["high"] else min(columns[0])
    if not figure.fits(extreme) and abs(abs(extreme) - figure.value) > 0.05 * figure.value:
        yield f"the {'highest' if peak['high'] else 'lowest'} value in the data is {extreme:.10g}, not {figure.text}"


def _of_other_row(statement: Statement, figure: Figure, table: Table) -> Iterator[str]:
    text = statement.text.lower()
    named = [(label, row) for label, row in table.labelled if label.lower() in text]
    if len(named) != 1 or _OPEN_ENDED.search(text) or _holds(named[0][1], figure) or len(figure.digits) < 3:
        return
    owners = [(label, row) for label, row in table.labelled if _holds(row, figure)]
    if len(owners) == 1:
        yield f"the data has {figure.text} for {clip(owners[0][0])}, not for {clip(named[0][0])}"
