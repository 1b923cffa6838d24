"""What an answer may draw on: everything that the user, the system prompt and the tools said."""

import contextlib
import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import UTC, datetime

from judge.core.case import Case
from judge.core.checks.answers.figures.tables import Table, read_tables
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


def has_between(ordered: Sequence[float], low: float, high: float) -> bool:
    place = bisect_left(ordered, low)
    return place < len(ordered) and ordered[place] <= high


def _unescaped(text: str) -> str:
    """JSON spells other scripts in escapes, whose digits are not numbers."""
    return _ESCAPE.sub(lambda match: chr(int(match[1] or match[2] or "20", 16)), text) if "\\" in text else text


class Evidence:
    """Each view of the data is worked out when a figure first needs it."""

    def __init__(self, case: Case) -> None:
        request = case.request
        self.calls = request.conversation.finished
        self.results = _unescaped("\n".join(request.conversation.said_by("tool")))
        told = [turn.text for turn in request.conversation.turns if turn.role in ("user", "system")]
        arguments = [as_text(call.arguments) for call in self.calls]
        self.told = "\n".join([*told, request.context_summary, *request.metadata.values(), *arguments])
        self.text = f"{self.results}\n{self.told}"
        self.asked = "\n".join(request.user_texts)

    @cached
    def folded(self) -> str:
        return self.text.lower().replace("-", "").replace("_", "").replace(" ", "")

    @cached
    def quantities(self) -> list[float]:
        """The numbers of the results and the request, without the parts of dates and times."""
        return sorted(plain_numbers(_CLOCK.sub(" ", ISO_DATE.sub(" ", f"{self.results}\n{self.asked}"))))

    @cached
    def numbers(self) -> list[float]:
        return sorted(plain_numbers(self.text))

    @cached
    def told_numbers(self) -> list[float]:
        return sorted(plain_numbers(self.told))

    @cached
    def spelled_numbers(self) -> list[float]:
        """Numbers written as 1,284.50, 1.284,50 or 1.2M."""
        return sorted(all_readings(self.text))

    @cached
    def iso_days(self) -> set[Day]:
        return {Day(int(year), int(month), int(day)) for year, month, day in set(ISO_DATE.findall(self.text))}

    @cached
    def days(self) -> set[Day]:
        days = set(self.iso_days)
        for line in filter(_OTHER_DATE_CLUE.search, self.text.split("\n")):
            days.update(reading for written in find_dates(line) for reading in written.readings)
        for number in self.numbers[bisect_left(self.numbers, _EPOCH_SECONDS[0]) :]:
            seconds = number if number < _EPOCH_SECONDS[1] else number / 1000
            if _EPOCH_SECONDS[0] <= seconds < _EPOCH_SECONDS[1]:
                with contextlib.suppress(OverflowError, OSError):
                    days.add(Day(*datetime.fromtimestamp(seconds, UTC).timetuple()[:3]))
        return days

    @cached
    def counted(self) -> set[str]:
        """The plural nouns that name a numeric field, such as the tickets of open_tickets or ticket_count."""
        named = (key_words(key) for key in set(_NUMERIC_FIELD.findall(self.results)))
        return {parts[-2] + "s" if parts[-1] == "count" and len(parts) > 1 else parts[-1] for parts in named if parts}

    @cached
    def small_units(self) -> list[tuple[str, int, int]]:
        """Each field that counts parts of a currency: its name, its number, and how many parts make one."""
        found = []
        for key, number in _WHOLE_FIELD.findall(self.results)[:_MOST_FIELDS]:
            found += [(key, int(number), _PARTS[word]) for word in key_words(key) if word in _PARTS]
        return found

    @cached
    def units(self) -> set[str]:
        return units_in(self.text)

    @cached
    def has_time_zones(self) -> bool:
        return bool(_TIME_ZONE.search(self.results))

    @cached
    def has_durations(self) -> bool:
        return bool(_DURATION.search(f"{self.results}\n{self.asked}".lower()))

    @cached
    def tables(self) -> list[Table]:
        return [table for call in self.calls for table in read_tables(call.result)]

    @cached
    def partial_days(self) -> set[tuple[int, int, int]]:
        """Each day as it may be written: in full, without its year or day, or as a month or a year alone."""
        return {form for y, m, d in self.days for form in ((y, m, d), (0, m, d), (y, m, 0), (0, m, 0), (y, 0, 0))}

    @cached
    def clock_times(self) -> set[tuple[int, int]]:
        return {(int(hour) % 12, int(minute)) for hour, minute in set(_TIME.findall(self.text))}
