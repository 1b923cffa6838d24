"""Figures that are in the data, but belong to another date, thing or field than the sentence names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from judge.core.checks.answers.figures.evidence import Evidence, has_between
from judge.core.checks.answers.figures.mentions import Figure, Statement
from judge.core.checks.answers.figures.periods import OPEN_ENDED, Period, periods, periods_of
from judge.core.checks.answers.figures.tables import Row, Table
from judge.core.language.names import key_words
from judge.core.memo import cached
from judge.core.parsing.text import clip

_EXTREME = re.compile(
    r"(?i)(?:\b(?:(?P<high>peak(?:ed|ing)?|high(?:est)?|maximum)|low(?:est)?|minimum)(?: [a-z]{1,12}){0,4} "
    r"|(?:(?P<chinese_high>最高)|最低)\w{0,5}? ?)[-$€£¥]{0,2}$"
)
_SPAN_OPENS = re.compile(r"(?i)\b(?:rang|var|fluctuat)[a-z]{1,4} (?:from|between) [-$€£¥]{0,2}$")
_SPAN_CLOSES = re.compile(r"[^\d,]{0,12} (?:to|and) [-$€£¥]{0,2}")
_ONE_OF_SEVERAL = re.compile(r"(?i)\b(?:second|another|again|local|next|first|initial|other|available|cheap)")
_LABEL_GAP = re.compile(r"(?i)([a-z]{3,20})(?: (?:of|is|was|were|are|at|will|be|to|about|around))*:? [-$€£¥]{0,2}$")
# How far an extreme may be from the true one, as a share of the spread of its values.
_EXTREME_SLACK = 0.05
_MOST_FIGURES = 12
_MOST_TABLES = 100


@dataclass(frozen=True)
class _Placed:
    """A figure, with the one table that holds it."""

    statement: Statement
    figure: Figure
    table: Table

    @property
    def before(self) -> str:
        return self.statement.text[max(0, self.figure.start - 70) : self.figure.start]

    @cached
    def named_periods(self) -> list[Period]:
        return periods(self.statement, self.table) if self.table.dated else []

    @cached
    def own_periods(self) -> list[Period]:
        return periods_of(self.figure, self.statement, self.named_periods) if self.named_periods else []

    @cached
    def rows_in_period(self) -> list[Row]:
        return [row for period in self.own_periods for row in self.table.rows_on(period.day)]

    @cached
    def keys(self) -> list[str]:
        low, high = self.figure.low, self.figure.high
        return [key for key, column in self.table.ordered_columns.items() if has_between(column, low, high)]

    def is_in(self, row: Row) -> bool:
        return any(isinstance(value := row.get(key), float) and self.figure.fits(value) for key in self.keys)


def of_another_time(statement: Statement, evidence: Evidence) -> Iterator[str]:
    for placed in _placed_figures(statement, evidence):
        yield from _on_other_date(placed)
        yield from _not_the_extreme(placed)


def of_another_thing(statement: Statement, evidence: Evidence) -> Iterator[str]:
    for placed in _placed_figures(statement, evidence):
        yield from _of_other_row(placed)
        yield from _of_other_field(placed)


def _placed_figures(statement: Statement, evidence: Evidence) -> Iterator[_Placed]:
    for figure in statement.figures[:_MOST_FIGURES]:
        is_telling = len(figure.digits) >= 2 or "." in figure.text or figure.unit.startswith("°")
        if figure.is_year or not is_telling or has_between(evidence.told_numbers, figure.value, figure.value):
            continue
        tables = islice(evidence.tables(), _MOST_TABLES)
        homes = [table for table in tables if has_between(table.ordered, figure.low, figure.high)]
        if (
            homes
            and len(homes[0].rows) > 1
            and (len(homes) == 1 or (homes[0].dated and not any(t.dated for t in homes[1:])))
        ):
            yield _Placed(statement, figure, homes[0])


def _on_other_date(placed: _Placed) -> Iterator[str]:
    if not placed.own_periods or any(map(placed.is_in, placed.rows_in_period)):
        return
    # A whole number near the right value is loose rounding rather than a mix-up.
    right = (row.get(key) for row in placed.rows_in_period for key in placed.keys)
    is_whole, value = "." not in placed.figure.text, placed.figure.value
    if is_whole and any(isinstance(one, float) and abs(abs(one) - value) <= min(1.5, value * 0.05) for one in right):
        return
    if day := next((day for day, row in placed.table.dated if placed.is_in(row)), None):
        when, named = "-".join(f"{part:02}" for part in day if part), placed.own_periods[0]
        yield f"it has {placed.figure.text} for {when}, not for {clip(placed.statement.text[named.start : named.end])}"


def _claimed_extreme(placed: _Placed) -> bool | None:
    """True when the sentence gives the figure as the highest, False as the lowest, and None as neither."""
    if match := _EXTREME.search(placed.before):
        return bool(match["high"] or match["chinese_high"])
    text, figures = placed.statement.text, placed.statement.figures
    for first, second in (pair for pair in pairwise(figures) if any(one is placed.figure for one in pair)):
        opens = _SPAN_OPENS.search(text[max(0, first.start - 30) : first.start])
        if opens and _SPAN_CLOSES.fullmatch(text, first.end, second.start):
            other = second if placed.figure is first else first
            return _signed(placed.figure, text) > _signed(other, text)
    return None


def _signed(figure: Figure, text: str) -> float:
    return -figure.value if text[figure.start - 1 : figure.start] in ("-", "−") else figure.value


def _not_the_extreme(placed: _Placed) -> Iterator[str]:
    """Only in a series over time: in a list of things, "the lowest price" may be among those that qualify."""
    is_high = _claimed_extreme(placed) if placed.table.dated else None
    if is_high is None or _ONE_OF_SEVERAL.search(placed.statement.text):
        return
    is_open = placed.named_periods and not placed.own_periods
    if is_open or (not placed.own_periods and OPEN_ENDED.search(placed.statement.text)):
        return
    # With one series, "a peak of 9 in May" is the peak of the whole. With more, it may be the day's.
    is_single = len(placed.table.columns.keys() - {placed.table.date_key}) == 1
    rows = placed.table.rows if is_single or not placed.own_periods else placed.rows_in_period
    extremes = []
    for key in placed.keys:
        values = [value for row in rows if isinstance(value := row.get(key), float)]
        if not values:
            continue
        extreme = max(values) if is_high else min(values)
        slack = max(_EXTREME_SLACK * (max(values) - min(values)), 0 if "." in placed.figure.text else 0.5)
        if placed.figure.low - slack <= abs(extreme) <= placed.figure.high + slack:
            return
        extremes.append(extreme)
    if extremes:
        yield f"its {'highest' if is_high else 'lowest'} value there is {extremes[0]:.10g}, not {placed.figure.text}"


def _of_other_row(placed: _Placed) -> Iterator[str]:
    text, labelled = placed.statement.text.lower(), placed.table.labelled
    named = [(label, row) for label, row in labelled if label.lower() in text]
    if len(named) != 1 or len(placed.figure.digits) < 3 or placed.is_in(named[0][1]) or OPEN_ENDED.search(text):
        return
    owners = [label for label, row in labelled if placed.is_in(row)]
    # "The laptop costs 999 and the other one 1,250" gives the named thing its own figure too.
    own_values = [value for value in named[0][1].values() if isinstance(value, float)]
    if len(owners) == 1 and not any(one.fits(value) for one in placed.statement.figures for value in own_values):
        yield f"it has {placed.figure.text} for {clip(owners[0])}, not for {clip(named[0][0])}"


def _of_other_field(placed: _Placed) -> Iterator[str]:
    label = _LABEL_GAP.search(placed.before)
    if not label:
        return
    word = label[1].lower().removesuffix("s")
    named = [key for key in placed.table.columns if "".join(key_words(key)[-1:]).removesuffix("s") == word]
    if named and not any(word in key.lower() for key in placed.keys):
        field, other = (clip(key.lstrip(".")) for key in (placed.keys[0], named[0]))
        yield f"it has {placed.figure.text} under {field}, not under {other}"
