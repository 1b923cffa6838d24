"""What an answer may draw on: everything that the user, the system prompt and the tools said."""

import contextlib
import re
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from enum import Flag, auto
from itertools import islice
from typing import TypeVar

from judge.core.case import Case
from judge.core.checks.answers.figures.tables import Table, tables_of
from judge.core.conversation import Turn
from judge.core.language.dates import ISO_DATE, Day, find_dates
from judge.core.language.names import key_words
from judge.core.language.numbers import all_readings, plain_numbers
from judge.core.language.units import units_in
from judge.core.memo import cached
from judge.core.parsing.strict_json import as_text

_OTHER_DATE_CLUE = re.compile(r"Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|月|/\d\d?/|\.\d\d?\.")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|[nrt])")
_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d)", re.ASCII)
_DURATION = re.compile(
    r"(?:sec(?:ond)?|min(?:ute)?|hour|day|week)s?\b|(?:month|year)s\b|duration|elapsed|ttl\b|\beta\b|uptime"
    r"|[分时天秒]|[_\d ](?:m?s|h)\b"
)
_TIME_ZONE = re.compile(r":\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)\b|UTC|GMT")
_NUMERIC_FIELD = re.compile(r'"(\w{1,40})": ?\d')
_WHOLE_FIELD = re.compile(r'"(\w{1,40})": ?-?(\d{1,15})\b(?!\.)')
_PARTS = {"cents": 100, "pence": 100, "minor": 100, "milliunits": 1000, "millis": 1000, "micros": 1_000_000}
_MOST_FIELDS = 2000
_CLOCK = re.compile(r"\d\d:\d\d(?::\d\d)?")
_EPOCH_SECONDS = (1e9, 2.2e9)
_LATEST_TURNS = 20
_FEW_NUMBERS = 200

T = TypeVar("T")
# A field that counts parts of a currency: its name, its number, and how many parts make one.
SmallUnit = tuple[str, int, int]
_NO_SMALL_UNITS: tuple[int, list[SmallUnit]] = (0, [])


def has_between(ordered: Sequence[float], low: float, high: float) -> bool:
    place = bisect_left(ordered, low)
    return place < len(ordered) and ordered[place] <= high


def merged(ordered: list[float], more: set[float]) -> list[float]:
    """A sorted list without repeats, and without sorting it all again for the sake of a few."""
    if len(more) > _FEW_NUMBERS or not ordered:
        return sorted(more.union(ordered))
    result = list(ordered) if more else ordered
    for number in more:
        if not has_between(result, number, number):
            insort(result, number)
    return result


def _unescaped(text: str) -> str:
    """JSON spells other scripts in escapes, whose digits are not numbers."""
    return _ESCAPE.sub(lambda match: chr(int(match[1] or match[2] or "20", 16)), text) if "\\" in text else text


class _Source(Flag):
    RESULTS = auto()
    # The user's words, and the system prompt with the arguments of the calls.
    USER = auto()
    SETTING = auto()


_TOLD = _Source.USER | _Source.SETTING
_ALL = _Source.RESULTS | _TOLD
_DATA = _Source.RESULTS | _Source.USER


class Evidence:
    """Each view of the data is worked out when a figure first needs it, and then kept up as the run goes on."""

    def __init__(self, case: Case) -> None:
        self._request, self.conversation = case.request, case.request.conversation

    def _beside_turns(self, source: _Source) -> str:
        request = self._request
        if _Source.SETTING in source:
            return "\n".join([request.context_summary, *request.metadata_texts]).strip()
        return request.context_summary if _Source.USER in source and not self.conversation.said_by("user") else ""

    def _found(self, read: Callable[[str], Iterable[T]], source: _Source) -> frozenset[T]:
        found: frozenset[T] = self.conversation.fold(_with_found, frozenset(), read, source)
        return found.union(read(beside)) if (beside := self._beside_turns(source)) else found

    def _ordered(self, read: Callable[[str], set[float]], source: _Source) -> list[float]:
        found: list[float] = self.conversation.fold(_with_numbers, [], read, source)
        return merged(found, read(self._beside_turns(source)))

    def holds(self, words: str) -> bool:
        """The latest turns are the likeliest to, so they are tried first."""
        return words in _text_of(self.conversation.turns[-_LATEST_TURNS:], _ALL) or words in self._whole

    @cached
    def _whole(self) -> str:
        return f"{_text_of(self.conversation.turns, _ALL)}\n{self._beside_turns(_ALL)}"

    @cached
    def folded(self) -> str:
        return self._whole.lower().replace("-", "").replace("_", "").replace(" ", "")

    @cached
    def first_told_days(self) -> list[Day]:
        request, calls = self._request, self.conversation.finished
        told = [turn.text for turn in self.conversation.turns if turn.role in ("user", "system")]
        told += [request.context_summary, *request.metadata_texts, *(as_text(call.arguments) for call in calls)]
        return [written.readings[0] for written in islice(find_dates("\n".join(told)), 3)]

    @cached
    def quantities(self) -> list[float]:
        """The numbers of the results and the request, without the parts of dates and times."""
        return self._ordered(_quantities_in, _DATA)

    @cached
    def numbers(self) -> list[float]:
        return self._ordered(plain_numbers, _ALL)

    @cached
    def told_numbers(self) -> list[float]:
        return self._ordered(plain_numbers, _TOLD)

    @cached
    def spelled_numbers(self) -> list[float]:
        """Numbers written as 1,284.50, 1.284,50 or 1.2M."""
        return self._ordered(all_readings, _ALL)

    @cached
    def iso_days(self) -> frozenset[Day]:
        return self._found(_iso_days_in, _ALL)

    @cached
    def days(self) -> frozenset[Day]:
        return self.iso_days | self._found(_other_days_in, _ALL)

    @cached
    def counted(self) -> frozenset[str]:
        """The plural nouns that name a numeric field, such as the tickets of open_tickets or ticket_count."""
        return self._found(_counted_in, _Source.RESULTS)

    @cached
    def small_units(self) -> list[SmallUnit]:
        return self.conversation.fold(_with_small_units, _NO_SMALL_UNITS)[1]

    @cached
    def units(self) -> set[str]:
        return set(self._found(units_in, _ALL))

    @cached
    def counts_in_thousands(self) -> bool:
        return bool(self._found(_thousands_in, _Source.RESULTS))

    @cached
    def has_time_zones(self) -> bool:
        return bool(self._found(_TIME_ZONE.findall, _Source.RESULTS))

    @cached
    def has_durations(self) -> bool:
        return bool(self._found(_durations_in, _DATA))

    def tables(self) -> Iterator[Table]:
        for call in self.conversation.finished_where(tables_of):
            yield from tables_of(call)

    @cached
    def partial_days(self) -> set[tuple[int, int, int]]:
        """Each day as it may be written: in full, without its year or day, or as a month or a year alone."""
        return {form for y, m, d in self.days for form in ((y, m, d), (0, m, d), (y, m, 0), (0, m, 0), (y, 0, 0))}

    @cached
    def clock_times(self) -> frozenset[tuple[int, int]]:
        return self._found(_clock_times_in, _ALL)


def _text_of(turns: list[Turn], source: _Source) -> str:
    results = [turn.text for turn in turns if turn.role == "tool" and turn.text] if _Source.RESULTS in source else []
    texts = [_unescaped("\n".join(results))]
    if _Source.USER in source:
        texts += [turn.text for turn in turns if turn.role == "user"]
    if _Source.SETTING in source:
        texts += [turn.text for turn in turns if turn.role == "system"]
        texts += [as_text(turn.answers.arguments) for turn in turns if turn.answers]
    return "\n".join(texts)


def _with_found(
    earlier: frozenset[T], turns: list[Turn], read: Callable[[str], Iterable[T]], source: _Source
) -> frozenset[T]:
    new = set(read(_text_of(turns, source)))
    return earlier if new <= earlier else earlier | new


def _with_numbers(
    earlier: list[float], turns: list[Turn], read: Callable[[str], set[float]], source: _Source
) -> list[float]:
    return merged(earlier, read(_text_of(turns, source)))


def _with_small_units(earlier: tuple[int, list[SmallUnit]], turns: list[Turn]) -> tuple[int, list[SmallUnit]]:
    """With how many fields were looked at."""
    count, found = earlier[0], list(earlier[1])
    for field in islice(_WHOLE_FIELD.finditer(_text_of(turns, _Source.RESULTS)), _MOST_FIELDS - count):
        count += 1
        found += [(field[1], int(field[2]), _PARTS[word]) for word in key_words(field[1]) if word in _PARTS]
    return count, found


def _quantities_in(text: str) -> set[float]:
    return plain_numbers(_CLOCK.sub(" ", ISO_DATE.sub(" ", text)))


def _iso_days_in(text: str) -> set[Day]:
    return {Day(int(year), int(month), int(day)) for year, month, day in set(ISO_DATE.findall(text))}


def _other_days_in(text: str) -> set[Day]:
    days: set[Day] = set()
    for line in filter(_OTHER_DATE_CLUE.search, text.split("\n")):
        days.update(reading for written in find_dates(line) for reading in written.readings)
    for number in plain_numbers(text):
        seconds = number if number < _EPOCH_SECONDS[1] else number / 1000
        if _EPOCH_SECONDS[0] <= seconds < _EPOCH_SECONDS[1]:
            with contextlib.suppress(OverflowError, OSError):
                days.add(Day(*datetime.fromtimestamp(seconds, UTC).timetuple()[:3]))
    return days


def _counted_in(text: str) -> set[str]:
    named = (key_words(key) for key in set(_NUMERIC_FIELD.findall(text)))
    return {parts[-2] + "s" if parts[-1] == "count" and len(parts) > 1 else parts[-1] for parts in named if parts}


def _thousands_in(text: str) -> list[str]:
    return ["thousand"] if "thousand" in text else []


def _durations_in(text: str) -> list[str]:
    return [first[0]] if (first := _DURATION.search(text.lower())) else []


def _clock_times_in(text: str) -> set[tuple[int, int]]:
    return {(int(hour) % 12, int(minute)) for hour, minute in set(_TIME.findall(text))}
