"""The days that a sentence is about, and which of them a figure is given for."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from judge.core.checks.answers.figures.evidence import Evidence
from judge.core.checks.answers.figures.mentions import Figure, Statement
from judge.core.checks.answers.figures.tables import Table
from judge.core.language.dates import WEEKDAYS, Day
from judge.core.parsing.text import clip

_WEEKDAY = re.compile("|".join(WEEKDAYS))
_WEEKDAY_BEFORE = re.compile(rf"({_WEEKDAY.pattern}),? (?:the )?$")
_WEEKDAY_AFTER = re.compile(r"[ ，(（]{0,2}(?:星期|周)([一二三四五六日天])")
# Words that bring in some other time than the one named.
OPEN_ENDED = re.compile(
    r"(?i)\b(?:since|until|till|through|after|before|next|previous|prior|then|later|earlier|last|up from|down from"
    r"|than|compared|versus|vs|rest|onwards?|overall|average|total|(?:by|at) the end)\b|以来|之后|之前|比"
    r"|\d(?:st|nd|rd|th)? ?(?:and|to|,|-) ?\d\d?(?:st|nd|rd|th)"
)
_RANGE = re.compile(r"(?i) ?(?:,? ?to|and|-|–|至|到) ?(?:early |late |mid-)?")
_TIE = re.compile(r"[^\s\d]{0,4}(?: [a-z/]{1,12}){0,4}? (?:on|in|by|as of) (?:the )?(?:early |late |mid-)?")
_WEEK = 7


class Period(NamedTuple):
    start: int
    end: int
    day: Day


def periods(statement: Statement, table: Table) -> list[Period]:
    named = [Period(written.start, written.end, day) for written in statement.dates for day in written.readings]
    named += [Period(one.start, one.end, Day(int(one.value))) for one in statement.figures if one.is_year]
    weekdays = [] if named else list(_WEEKDAY.finditer(statement.text))
    # A weekday alone names a date only in data that covers no more than a week.
    if weekdays and len(days := {day for day, _ in table.dated}) <= _WEEK:
        by_name = {WEEKDAYS[date.weekday()]: day for day in days if (date := day.as_date())}
        named = [Period(*match.span(), by_name[match[0]]) for match in weekdays if match[0] in by_name]
    return sorted(named)


def periods_of(figure: Figure, statement: Statement, named: list[Period]) -> list[Period]:
    """The periods that the figure must belong to one of. Empty when the sentence leaves that open."""
    text = statement.text
    if len(named) > _WEEK:
        return []
    tied = [one for one in named if one.start >= figure.end and _TIE.fullmatch(text, figure.end, one.start)]
    is_range = any(_RANGE.fullmatch(text, one.end, other.start) for one, other in pairwise(named))
    if tied and not (is_range and _RANGE.match(text, tied[0].end) and len(statement.figures) == 1):
        return tied
    return [] if is_range or OPEN_ENDED.search(text) else named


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
