"""Numbers, dates and ids in the answer that the data does not support."""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from judge.core.case import Case
from judge.core.checks.answers.figures.evidence import Evidence, has_between
from judge.core.checks.answers.figures.mentions import Figure, Statement, read_statement
from judge.core.checks.answers.figures.periods import wrong_weekday
from judge.core.checks.answers.figures.placement import of_another_thing, of_another_time
from judge.core.checks.answers.figures.scale import wrong_scale
from judge.core.checks.answers.figures.support import Support
from judge.core.checks.answers.sentences import sentences
from judge.core.language.dates import Day
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt, passed, warning

_DIGIT = re.compile("[0-9]")
_RELATIVE_DAY = re.compile(
    r"(?i)\b(?:tomorrow|yesterday|next|last|\d{1,3} (?:business )?(?:days?|weeks?))\b|[明昨后]天|下周"
)
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?!\d)", re.ASCII)
_SHIFTS_TIME = re.compile(
    r"(?i)\b(?:by|before|after|until|around|about|free|available|between|suggest|could|would)\b|左右|之[前后]"
)
_ERA = re.compile(r"\b(\d{3}0)'?s\b|\b(\d\d?)(?:st|nd|rd|th)[ -]century", re.ASCII)
_STANDARDS = frozenset(["sha", "aes", "rsa", "iso", "rfc", "utf", "pep", "http", "base", "fy", "ieee"])
# Bounds on the work, which grows with figures times data.
_MOST_STATEMENTS = 200
_LONGEST_STATEMENT = 2000
_MOST_DERIVED = 40
_MOST_PLACED = 30
_SMALL_COUNT = 10
_LONGEST_PLAIN_ANSWER = 1200
_MOST_WORKED_OUT = 0.5
_SHOWS_WORKING = re.compile(r"(?i)\b(?:calculat|comput(?!er)|formula|estimat)|\d ?[-+*/×÷] ?\d[^\n]{0,40}[=≈]")


def statements_of(case: Case) -> list[Statement]:
    if not case.request.conversation.said_by("tool"):
        return []
    numeric = islice(filter(_DIGIT.search, case.once(sentences)), _MOST_STATEMENTS)
    return [read_statement(sentence[:_LONGEST_STATEMENT]) for sentence in numeric]


def check_figures(case: Case) -> Finding | None:
    if not (statements := case.once(statements_of)):
        return None
    evidence = case.once(Evidence)
    for statement in statements[:_MOST_PLACED]:
        for check in (wrong_weekday, wrong_scale, of_another_thing):
            if problem := next(check(statement, evidence), None):
                return doubt(f"The answer disagrees with the data: {problem}.", 0.65)
    if case.run.unread:  # the figure may stand in what was left out
        return None
    if unsupported := list(dict.fromkeys(_unsupported(statements, evidence))):
        reason = (
            f"The answer states {', '.join(map(clip, unsupported[:3]))}, which the data neither holds nor simply "
            "implies. Correct it or leave it out."
        )
        if case.recalled or _may_be_worked_out(case, statements, unsupported):
            return warning(reason)
        return doubt(reason, 0.5 + 0.1 * len(unsupported[:3]))
    return passed("The data supports the answer's figures.")


def check_series(case: Case) -> Finding | None:
    for statement in case.once(statements_of)[:_MOST_PLACED]:
        if problem := next(of_another_time(statement, case.once(Evidence)), None):
            return doubt(f"The answer disagrees with the data: {problem}.", 0.65)
    return None


def _may_be_worked_out(case: Case, statements: list[Statement], unsupported: list[str]) -> bool:
    """A report, or an answer that shows its working, rightly holds a few figures that no simple step explains."""
    answer = case.request.answer
    if any(one in statement.ids for statement in statements for one in unsupported):
        return False
    stated = sum(len(statement.figures) + len(statement.dates) for statement in statements)
    is_analysis = len(answer) > _LONGEST_PLAIN_ANSWER or bool(_SHOWS_WORKING.search(answer))
    return is_analysis and len(unsupported) <= stated * _MOST_WORKED_OUT


def _unsupported(statements: list[Statement], evidence: Evidence) -> Iterator[str]:
    yield from _unsupported_numbers(statements, evidence)
    for statement in statements[:_MOST_PLACED]:
        yield from (one for one in statement.ids[:10] if not _is_known_id(one, evidence))
        yield from _unsupported_times(statement, evidence)
        yield from _unsupported_eras(statement, evidence)
        for written in statement.dates[:10]:
            if not any(_is_known_day(day, statement, evidence) for day in written.readings):
                yield statement.text[written.start : written.end]


def _unsupported_times(statement: Statement, evidence: Evidence) -> Iterator[str]:
    for match in islice(_TIME.finditer(statement.text), 10):
        known, hour, minute = evidence.clock_times, int(match[1]) % 12, int(match[2])
        if not known or (hour, minute) in known or _SHIFTS_TIME.search(statement.text):
            continue
        # Data in UTC is rightly told in local time, which keeps its minutes.
        if not (evidence.has_time_zones and any(minute % 30 == other % 30 for _, other in known)):
            yield match[0]


def _unsupported_eras(statement: Statement, evidence: Evidence) -> Iterator[str]:
    for match in islice(_ERA.finditer(statement.text), 3):
        first, years = (int(match[1]), 10) if match[1] else (int(match[2]) * 100 - 100, 100)
        is_named = evidence.holds(match[0].split(" ")[0])
        if not is_named and not has_between(evidence.numbers, first, first + years):
            yield match[0]


def _unsupported_numbers(statements: list[Statement], evidence: Evidence) -> Iterator[str]:
    support = Support(evidence)
    figures = [figure for statement in statements for figure in statement.figures]
    known = {place: figure for place, figure in enumerate(figures) if _is_stated(figure, support, evidence)}
    unknown = [place for place, figure in enumerate(figures) if place not in known and _needs_source(figure, evidence)]
    for place in unknown[:_MOST_DERIVED]:
        figure = figures[place]
        around = (known.get(place + step * side) for step in range(1, 30) for side in (-1, 1))
        operands = [other for other in around if other and not other.is_year]
        years = [other.value for other in known.values() if other.is_year] if figure.unit.startswith("year") else []
        is_year_span = bool(years) and abs(max(years) - min(years) - figure.value) <= 1
        if is_year_span or (not figure.is_year and support.is_derived(figure, operands)):
            known[place] = figure
        else:
            yield figure.text


def _is_stated(figure: Figure, support: Support, evidence: Evidence) -> bool:
    if _is_small_count(figure) and _has_own_field(figure, evidence):
        return figure.value in evidence.quantities  # the 7 of a date is no support for 7 items
    if figure.is_year:
        exact = has_between(evidence.numbers, figure.value - 0.5, figure.value + 0.5)
        return exact or Day(int(figure.value)) in evidence.partial_days
    return support.is_stated(figure)


def _needs_source(figure: Figure, evidence: Evidence) -> bool:
    return not _is_small_count(figure) or _has_own_field(figure, evidence)


def _has_own_field(figure: Figure, evidence: Evidence) -> bool:
    """Whether the data counts the very thing that the figure counts."""
    return figure.value > 1 and any(noun.endswith("s") and noun in evidence.counted for noun in figure.nouns)


def _is_small_count(figure: Figure) -> bool:
    """People count things for themselves, and zero and the 100 of "per 100" need no source."""
    is_plain = figure.text.isdigit() and not (figure.is_money or figure.is_percent)
    is_base = figure.value == 100 and not figure.is_money
    return (is_plain and figure.value <= _SMALL_COUNT) or not figure.value or is_base


def _is_known_id(token: str, evidence: Evidence) -> bool:
    if evidence.holds(token):
        return True
    # "mid-2021" and "SHA-256" are words with a number, not ids.
    parts = re.findall(r"[a-z]+|\d+", token.lower())
    is_phrase = (
        len(parts) == 2 and len(parts[1]) <= 4 and (("-" in token and token[:2].islower()) or parts[0] in _STANDARDS)
    )
    return is_phrase or "".join(parts) in evidence.folded


def _is_known_day(day: Day, statement: Statement, evidence: Evidence) -> bool:
    # A date in the data may leave out its year, as "March 4" does.
    if day in evidence.iso_days or day in evidence.partial_days or day._replace(year=0) in evidence.days:
        return True
    # Data by month or by year says nothing against a day within it, and parts may come in fields of their own.
    if not evidence.days:
        return all(has_between(evidence.numbers, part, part) for part in (day.year, day.day) if part)
    # A date may be worked out from another: "in 5 days, on March 8".
    offsets = [int(one.value) for one in statement.figures if one.unit.startswith(("day", "天")) and one.value < 1000]
    offsets += range(-14, 15) if _RELATIVE_DAY.search(statement.text) else []
    days = evidence.days if len(evidence.days) <= 20 else evidence.first_told_days
    bases = filter(None, (known.as_date() for known in days))
    moved = (base + timedelta(days=offset) for base in bases for offset in offsets[:40])
    return any(day.agrees_with(Day(one.year, one.month, one.day)) for one in moved)
