"""Fields of one record that cannot all be true."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice, product
from typing import Any

from judge.core.case import Case
from judge.core.checks.results.records import PAGING, Record, is_number
from judge.core.checks.results.status import status_conflicts
from judge.core.language.names import key_words
from judge.core.parsing.objects import objects
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt

_MOST_RECORDS = 200
_MOST_FIELDS = 100
_MOST_DATES = 16
# With more, some mix of them explains any total.
_MOST_ADJUSTMENTS = 4
_COUNT_WORDS = frozenset(["count", "num", "number", "total", "of", "n"])
_ROW_LISTS = frozenset(["result", "item", "row", "record", "data", "entry", "hit", "matche"])
_QUANTITIES = ("quantity", "qty", "units")
_LINE_LISTS = frozenset(["items", "lines", "products", "charges"])
_LINE_AMOUNTS = (("line", "total"), ("total",), ("subtotal",), ("amount",), ("price",), ("unit", "price"), ("cost",))
_TOTALS = (("subtotal",), ("total",), ("total", "amount"), ("total", "price"), ("order", "total"), ("grand", "total"))
_ADJUSTMENTS = frozenset(["tax", "vat", "shipping", "discount", "fee", "fees", "tip", "coupon", "credit", "delivery"])
# A total may include tax or shipping that the record does not list.
_UNLISTED_SHARE = 0.3
_NEVER_NEGATIVE = frozenset(["age", "count", "capacity", "weight", "height"])
_PARTS = frozenset(["available", "remaining", "free", "occupied", "passed", "failed", "completed", "refunded"])
_WHOLES = frozenset(["total", "capacity"])
_DATE_FILLER = frozenset(["at", "on", "date", "time", "datetime", "utc"])
_ORDER_OF_EVENTS = {
    **dict.fromkeys(
        ["start", "starts", "started", "begin", "from"], ("end", "ends", "ended", "finished", "to", "until")
    ),
    **dict.fromkeys(["created", "ordered", "order", "placed"], ("shipped", "ship", "delivered", "delivery", "closed")),
    **dict.fromkeys(["shipped", "ship"], ("delivered", "delivery")),
    **dict.fromkeys(["issued", "issue"], ("due", "expires", "expiry", "expiration")),
    **dict.fromkeys(["departure", "depart"], ("arrival", "return")),
    **dict.fromkeys(["opened", "filed", "submitted", "requested"], ("closed", "resolved", "approved", "settled")),
    "checkin": ("checkout",),
    "pickup": ("dropoff", "return"),
    "birth": ("death",),
    "hire": ("termination",),
}
_ORDER_OF_EVENTS["created"] += ("updated", "resolved", "completed", "cancelled", "canceled")


def contradiction(case: Case) -> Finding | None:
    is_paged = any(not PAGING.isdisjoint(key_words(key)) for key in case.request.params)
    for _, record, _ in islice(objects(case.result), _MOST_RECORDS):
        if len(record) > _MOST_FIELDS:
            continue
        numbers = {key: value for key, value in record.items() if is_number(value)}
        conflicts = [status_conflicts(record, case.request.action), _dates(record)]
        if numbers:
            conflicts += [_counts(record, numbers, is_paged=is_paged), _totals(record, numbers), _bounds(numbers)]
            conflicts.append(_shares(numbers))
        if conflict := next((text for found in conflicts for text in found), None):
            return doubt(f"The result contradicts itself: {conflict}.", 0.8)
    return None


def _singular(parts: tuple[str, ...]) -> str:
    return "".join(parts).replace("ies", "y").removesuffix("s")


def _counts(record: Record, numbers: Record, *, is_paged: bool) -> Iterator[str]:
    lists = {_singular(key_words(key)): (key, value) for key, value in record.items() if isinstance(value, list)}
    if not lists:
        return
    fields = [(set(key_words(key)), value) for key, value in record.items() if value]
    has_more = is_paged or any(not PAGING.isdisjoint(named) for named, _ in fields)
    for key, count in numbers.items():
        parts = key_words(key)
        subject = _singular(tuple(word for word in parts if word not in _COUNT_WORDS))
        only_list = next(iter(lists)) if len(lists) == 1 else ""
        name = subject or (only_list if only_list in _ROW_LISTS or "count" in parts else "")
        if _COUNT_WORDS.isdisjoint(parts) or parts[-1] == "number" or name not in lists:
            continue
        list_key, rows = lists[name]
        # "total" may be money, or the size of a search of which this is the first page.
        is_full_page = len(rows) >= 10 and len(rows) % 5 == 0
        too_few = len(rows) < count and not (has_more or is_full_page) and (not rows or "total" not in parts)
        too_many = len(rows) > count >= 0 and (parts != ("total",) or name != "item")
        if (too_few or too_many) and count != sum(map(_quantity, rows)):
            yield f"{clip(key)} is {count}, but {clip(list_key)} holds {len(rows)}"


def _quantity(row: Any) -> float:
    found = (row[key] for key in _QUANTITIES if is_number(row.get(key))) if isinstance(row, dict) else iter(())
    return float(next(found, 1))


def _totals(record: Record, numbers: Record) -> Iterator[str]:
    named = {key_words(key): float(value) for key, value in numbers.items()}
    name = next((name for name in _TOTALS if name in named), None)
    if name is None:
        return
    extras = [value for parts, value in named.items() if not _ADJUSTMENTS.isdisjoint(parts) and value]
    if len(extras) > _MOST_ADJUSTMENTS:
        return
    total = named[name]
    if name == ("subtotal",) and extras and ("total",) in named and not _explains(total, extras, named[("total",)]):
        yield f"total is {named[('total',)]:.10g}, which subtotal {total:.10g} and the listed charges do not add up to"
    if ("unit", "price") in named and (quantity := _quantity(record)) > 1:
        expected = quantity * named["unit", "price"]
        if not _explains(expected, extras, total) and abs(total - expected) > 2 * _UNLISTED_SHARE * abs(expected):
            yield f"{' '.join(name)} is {total:.10g}, but quantity times unit price is {expected:.10g}"
    lines = next((value for key, value in record.items() if _LINE_LISTS.intersection(key_words(key)[-1:])), None)
    sums = _line_sums(lines) if isinstance(lines, list) and lines else []
    is_page = any(not PAGING.isdisjoint(key_words(key)) for key in record)
    has_unread_charges = any(not _ADJUSTMENTS.isdisjoint(key_words(key)) for key in record.keys() - numbers.keys())
    is_row_count = "items" in record and not any(isinstance(value, str) for value in record.values()) and total % 1 == 0
    if not sums or is_page or has_unread_charges or (is_row_count and total < min(sums) and total >= len(lines or ())):
        return
    slack = 0 if extras or name == ("subtotal",) else _UNLISTED_SHARE
    if not any(_explains(one, extras, total) or abs(total - one) <= slack * abs(one) for one in sums):
        yield f"{' '.join(name)} is {total:.10g}, but the lines add up to {sums[0]:.10g}"


def _line_sums(lines: list[Any]) -> list[float]:
    """What the lines add up to, with and without their quantities."""
    rows = [{key_words(key): value for key, value in line.items()} for line in lines if isinstance(line, dict)]
    for name in _LINE_AMOUNTS if len(rows) == len(lines) else ():
        if all(is_number(row.get(name)) for row in rows):
            amounts = [float(row[name]) for row in rows]
            return [sum(amount * _quantity(line) for amount, line in zip(amounts, lines, strict=True)), sum(amounts)]
    return []


def _explains(base: float, extras: list[float], total: float) -> bool:
    """Each extra may be added, taken off or already included, as an amount or as a rate."""
    amounts = [(extra, base * extra / (100 if extra >= 1 else 1)) for extra in extras]
    choices = [(0, amount, -amount, rated, -rated) for amount, rated in amounts]
    return any(abs(base + sum(picked) - total) < 0.051 for picked in product(*choices)) or abs(base * 100 - total) < 1


def _bounds(numbers: Record) -> Iterator[str]:
    for key, value in numbers.items():
        if value < -1 and _NEVER_NEGATIVE.intersection(key_words(key)[-1:]):
            yield f"{clip(key)} is {value}"
        if key in ("score", "rating", "points") and 0 < (numbers.get(f"max_{key}") or 0) < value:
            yield f"{key} is {value}, above max_{key}"
        upper = key.replace("min", "max")
        if upper != key and "min" in key_words(key) and upper in numbers and 0 < numbers[upper] < value:
            yield f"{clip(key)} is {value}, above {clip(upper)} of {numbers[upper]}"


def _shares(numbers: Record) -> Iterator[str]:
    """A part that is larger than its whole, as seats_available against seats_total."""
    wholes = {frozenset(key_words(key)) - _WHOLES: key for key in numbers if _WHOLES.intersection(key_words(key))}
    for key in numbers if wholes else ():
        named = frozenset(key_words(key))
        whole = wholes.get(named - _PARTS) if named & _PARTS else None
        if whole and 0 < numbers[whole] < numbers[key]:
            yield f"{clip(key)} is {numbers[key]}, above {clip(whole)} of {numbers[whole]}"


def _dates(record: Record) -> Iterator[str]:
    dated = [key for key, value in record.items() if isinstance(value, str) and value[4:5] == "-" == value[7:8]]
    # A copied file is created after it was last changed.
    if not 2 <= len(dated) <= _MOST_DATES or "path" in record:
        return
    events = {tuple(word for word in key_words(key) if word not in _DATE_FILLER): key for key in dated}
    for parts, key in events.items():
        for prefix, event in (((), "".join(parts)), (parts[:-1], "".join(parts[-1:]))):
            for other, later in events.items():
                follows = other[: len(prefix)] == prefix and "".join(other[len(prefix) :])
                if follows in _ORDER_OF_EVENTS.get(event, ()) and _is_before(record[later], record[key], follows):
                    yield f"{clip(later)} ({clip(record[later])}) is before {clip(key)} ({clip(record[key])})"


def _is_before(first: str, second: str, event: object) -> bool:
    try:
        early, late = datetime.fromisoformat(first), datetime.fromisoformat(second)
    except ValueError:
        return False
    if early.year <= 1970 < late.year - 30 and (early.month, early.day) == (1, 1):
        return False  # a zero date stands for "not yet"
    if min(len(first), len(second)) <= 10 or (early.tzinfo is None) != (late.tzinfo is None):
        gap = late.date() - early.date()
    else:
        gap = late - early
    # Local times let a flight land before it left.
    return gap > (timedelta(days=1) if event == "arrival" and early.tzinfo is None else timedelta(minutes=1))
