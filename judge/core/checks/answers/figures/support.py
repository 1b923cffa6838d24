"""Whether a figure follows from the data: as it stands, in another unit, or by simple arithmetic."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

from judge.core.checks.answers.figures.evidence import Evidence, has_between, merged
from judge.core.checks.answers.figures.mentions import Figure
from judge.core.checks.answers.figures.tables import Table, tables_of
from judge.core.conversation import Turn
from judge.core.language.units import factors_to, units_in
from judge.core.memo import cached

_TIME_UNITS = frozenset(["min", "minute", "h", "hr", "hour", "sec", "second", "day", "week", "month", "year"])
_SPANS_OF_TIME = {"day": 1.0, "night": 1.0, "天": 1.0, "晚": 1.0, "week": 7.0, "month": 30.44, "year": 365.25}
# With more operands than this, some sum or ratio would match almost any figure.
_FEW_NUMBERS = 14
_NEAREST_STATED = 10
_SMALL_COLUMN = 8
_PRECISE_DIGITS = 4
_MOST_PARTNERS = 400
_MOST_CLOCKS = 30

# What single tables add up to, and the sum of each column over all of them.
_Aggregates = tuple[list[float], dict[str, float]]
_NO_AGGREGATES: _Aggregates = ([], {})


class Support:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def is_stated(self, figure: Figure) -> bool:
        evidence = self._evidence
        return (
            has_between(evidence.numbers, figure.low, figure.high)
            or has_between(evidence.spelled_numbers, figure.low, figure.high)
            or (evidence.counts_in_thousands and has_between(evidence.numbers, figure.low / 1e3, figure.high / 1e3))
            # "4K" is a name, and a table may count in thousands.
            or (
                figure.scale > 1
                and has_between(evidence.numbers, figure.low / figure.scale, figure.high / figure.scale)
            )
        )

    def is_derived(self, figure: Figure, stated: list[Figure]) -> bool:
        """`stated` holds the answer's supported figures, nearest first: the likeliest operands."""
        operands = list(dict.fromkeys(other.value for other in stated))[:_NEAREST_STATED]
        quantities = self._evidence.quantities
        # Some sum of any data is a round number of minutes, so the data must show that it measures time.
        if figure.unit.removesuffix("s") in _TIME_UNITS and not self._evidence.has_durations:
            return self._is_span_of_time(figure)
        return (
            self._is_converted(figure)
            or any(_is_same_measure(figure, other) for other in stated[:_NEAREST_STATED])
            or _is_combined(figure, operands)
            or _is_running_sum(figure, stated)
            or (len(quantities) <= _FEW_NUMBERS and _is_combined(figure, [*quantities, *operands]))
            or self._is_aggregate(figure, operands)
            or self._has_partner(figure, operands)
            or self._is_span_of_time(figure)
        )

    def _is_converted(self, figure: Figure) -> bool:
        numbers, low, high = self._evidence.quantities, figure.low, figure.high
        if figure.unit in ("°f", "°c", "°", "degrees", "f", "c", "度"):
            ranges = [((low - 32) / 1.8, (high - 32) / 1.8), ((32 - high) / 1.8, (32 - low) / 1.8)]
            ranges = ranges if figure.unit != "°c" else [(low * 1.8 + 32, high * 1.8 + 32)]
            ranges.append((low + 273.15, high + 273.15))
            if figure.unit != "度" or "wh" not in self._evidence.units:
                return any(has_between(numbers, *bounds) for bounds in ranges)
        if figure.is_money and any(figure.fits(number / parts) for _, number, parts in self._evidence.small_units):
            return True
        if figure.is_money or figure.is_percent:
            factor = 0.01 if figure.is_money else 100
            return has_between(numbers, low / factor, high / factor)
        factors = factors_to(figure.unit, self._evidence.units) if figure.unit else set()
        # A total may be converted too, but a short figure would match one by chance.
        more = (self._aggregates, self._evidence.spelled_numbers) if factors and len(figure.digits) >= 3 else ()
        sources = (numbers, *more)
        return any(has_between(source, low / factor, high / factor) for source in sources for factor in factors)

    @cached
    def _aggregates(self) -> list[float]:
        within, across = self._evidence.conversation.fold(_with_aggregates, _NO_AGGREGATES)
        return merged(within, set(map(abs, across.values())))

    @cached
    def _columns(self) -> list[list[float]]:
        columns = (column for table in self._evidence.tables() for column in table.columns.values() if len(column) > 1)
        return list(islice(columns, 50))

    def _is_aggregate(self, figure: Figure, operands: list[float]) -> bool:
        if has_between(self._aggregates, figure.low, figure.high):
            return True
        for column in self._columns:
            total, ends = sum(column), [column[0], column[-1]]
            if figure.is_percent and _is_combined(figure, ends):
                return True
            if len(column) > _SMALL_COLUMN:
                continue
            if figure.is_percent and total and any(figure.fits(100 * part / total) for part in column):
                return True
            if len(figure.digits) >= 3 or figure.is_money:
                subsets = (part for size in (2, 3, 4) for part in combinations(column, size))
                if _is_combined(figure, [*column, total, *operands[:3]]) or any(map(figure.fits, map(sum, subsets))):
                    return True
        return False

    def _has_partner(self, figure: Figure, operands: list[float]) -> bool:
        """A precise figure is unlikely to be the exact sum or difference of two numbers by chance."""
        numbers = self._evidence.quantities
        # A figure that stands alone is a value of an answer in JSON, where money has no sign.
        is_amount = figure.is_money or (figure.start <= 1 and not figure.unit)
        if len(figure.digits) < _PRECISE_DIGITS and not is_amount:
            return False
        is_searchable = is_amount and "." in figure.text and len(numbers) <= _MOST_PARTNERS
        for known in [*operands, *(numbers if is_searchable else ())]:
            for partner in (abs(figure.value - known), figure.value + known):
                if has_between(numbers, partner - 1e-6, partner + 1e-6):
                    return True
        return figure.is_money and any(
            has_between(numbers, part, part) for part in (figure.value / times for times in range(2, 7))
        )

    def _is_span_of_time(self, figure: Figure) -> bool:
        unit = figure.unit.removesuffix("s")
        if unit in ("min", "minute", "h", "hr", "hour"):
            return self._is_time_between_clocks(figure, 1 if unit.startswith("m") else 60)
        length = _SPANS_OF_TIME.get(unit)
        if length is None:
            return False
        days = sorted(filter(None, (day.as_date() for day in self._evidence.days)))
        days = days if len(days) <= _FEW_NUMBERS else [days[0], days[-1]]
        return any(abs((late - early).days / length - figure.value) <= 1 for early, late in combinations(days, 2))

    def _is_time_between_clocks(self, figure: Figure, minutes_in_unit: int) -> bool:
        times = sorted(60 * hour + minute for hour, minute in self._evidence.clock_times)[:_MOST_CLOCKS]
        gaps = {gap for early, late in combinations(times, 2) for gap in (late - early, 720 - late + early)}
        # The minutes of "2 hours 35 minutes" are a remainder.
        return any(figure.fits(gap / minutes_in_unit) or figure.value == gap % 60 for gap in gaps)


def _with_aggregates(earlier: _Aggregates, turns: list[Turn]) -> _Aggregates:
    found: set[float] = set()
    across = dict(earlier[1])
    for table in (table for turn in turns if turn.answers for table in tables_of(turn.answers)):
        found.add(len(table.rows))
        texts = Counter(field for row in table.rows for field in row.items() if isinstance(field[1], str))
        found.update(texts.values())
        for key, column in table.columns.items():
            found.update((sum(column), sum(column) / len(column), max(column) - min(column), column[-1] - column[0]))
            across[key] = across.get(key, 0) + sum(column)
        found.update(_line_totals(table))
    return merged(earlier[0], set(map(abs, found))), across


def _is_same_measure(figure: Figure, other: Figure) -> bool:
    """As in `50 gallons, about 189 litres`."""
    named = units_in(other.unit)
    factors = factors_to(figure.unit, named) if figure.unit and named else ()
    return figure.unit != other.unit and any(figure.fits(other.value * factor) for factor in factors)


def _line_totals(table: Table) -> Iterator[float]:
    """Each row's amounts times its quantity, and their sums."""
    counts = next((column for key, column in table.columns.items() if key.endswith(("quantity", "qty", "units"))), [])
    for column in table.columns.values():
        if len(column) == len(counts):
            lines = [amount * count for amount, count in zip(column, counts, strict=True)]
            yield from (sum(lines), *lines)


def _is_combined(figure: Figure, operands: list[float]) -> bool:
    low, high = figure.low, figure.high
    results = _shares if figure.is_percent else _arithmetic
    pairs = combinations(sorted(operands), 2)
    return any(low <= abs(result) <= high for small, large in pairs if small for result in results(small, large))


def _shares(small: float, large: float) -> Iterator[float]:
    yield large - small
    if large and small + large:
        change = 100 * (large - small)
        yield from (change / small, change / large, 100 * small / large, 100 * large / small)
        yield from (100 * small / (small + large), 100 * large / (small + large))


def _arithmetic(small: float, large: float) -> Iterator[float]:
    yield from (small + large, large - small, small * large, large / small)
    if 0 < small <= 100:
        yield from (large * small / 100, large * (1 + small / 100), large * (1 - small / 100))


def _is_running_sum(figure: Figure, stated: list[Figure]) -> bool:
    """A total of several figures that the answer lists."""
    alike = [other.value for other in stated if other.is_money == figure.is_money][:_SMALL_COLUMN]
    sizes = range(3, len(alike) + 1) if figure.is_money or len(figure.digits) >= 3 else [len(alike)]
    return any(figure.fits(sum(part)) for size in sizes for part in combinations(alike, size))
