"""Figures that have changed places: each is in the data, but given for the other's row or field."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, permutations
from typing import Any

from judge.core.checks.answers.figures.evidence import Evidence
from judge.core.checks.answers.figures.mentions import Figure, Statement
from judge.core.checks.answers.figures.tables import Row, Table, flat_row
from judge.core.parsing.text import clip

# Named things, each with its values by field.
Things = dict[str, Row]

_IN_ORDER = re.compile("respectively|分别")
_TIE = re.compile(r"\S{0,4}(?: \w{1,12})? (?:of|for|in|at|from|by) (?:the )?")
_MOST_GROUPS = 12
_MOST_THINGS = 50
_MOST_NAMED = 12
_MOST_FIGURES = 20


def swapped(statements: list[Statement], evidence: Evidence) -> Iterator[str]:
    if sum(len(statement.figures) for statement in statements) < 2:
        return
    text = "\n".join(statement.text for statement in statements).lower()
    for things in islice(_groups(evidence), _MOST_GROUPS):
        named = dict(islice(((name, row) for name, row in things.items() if name in text), _MOST_NAMED))
        if len(named) > 1:
            yield from _swapped_among(named, statements)


def _groups(evidence: Evidence) -> Iterator[Things]:
    for table in evidence.tables[:_MOST_GROUPS]:
        if 1 < len(table.rows) <= _MOST_THINGS and table.labelled:
            yield _by_name(table)
    by_tool: dict[str, list[Row]] = {}
    for call in evidence.calls[-_MOST_THINGS:]:
        if isinstance(call.result, dict):
            by_tool.setdefault(call.name, []).append(flat_row(call.params) | flat_row(call.result))
            yield from _keyed(call.result, depth=2)
    yield from (_by_name(Table(rows)) for rows in by_tool.values() if len(rows) > 1)


def _by_name(table: Table) -> Things:
    return {label.lower(): row for label, row in table.labelled}


def _keyed(record: dict[str, Any], depth: int) -> Iterator[Things]:
    """The fields of one object are things too: {"north": 412, "south": 287}."""
    if len(record) > _MOST_THINGS:
        return
    named = {key.lower().replace("_", " "): value for key, value in record.items() if not isinstance(value, str | list)}
    if len(named) > 1:
        yield {name: flat_row(value) for name, value in named.items() if len(name) > 1}
    for child in record.values() if depth else ():
        if isinstance(child, dict):
            yield from _keyed(child, depth - 1)


def _swapped_among(things: Things, statements: list[Statement]) -> Iterator[str]:
    values = {value for row in things.values() for value in islice(row.values(), 30) if isinstance(value, float)}
    given: dict[str, list[Figure]] = {}
    for statement in statements:
        figures = [one for one in statement.figures[:_MOST_FIGURES] if any(map(one.fits, values))]
        for name, figure in _pairs(statement.text.lower(), list(things), figures):
            given.setdefault(name, []).append(figure)
    # For each thing and field: the figure that it was given from another's row, while its own is missing.
    taken = {
        (name, key): (figure, other)
        for name, other in permutations(given, 2)
        for key, value in islice(things[other].items(), 30)
        if isinstance(value, float) and isinstance(own := things[name].get(key), float)
        if not any(one.fits(own) for one in given[name])
        for figure in given[name]
        if figure.fits(value) and not any(figure.fits(one) for one in things[name].values() if isinstance(one, float))
    }
    for (name, key), (figure, other) in taken.items():
        if (other, key) in taken:
            yield f"it has {figure.text} for {clip(other)}, not for {clip(name)}"


def _pairs(text: str, names: list[str], figures: list[Figure]) -> Iterator[tuple[str, Figure]]:
    """Which name each figure is given for, when the order of the sentence leaves no doubt."""
    places = sorted((place, -len(name), name) for name in names if (place := _find(name, text)) >= 0)
    spans = [(place, name) for place, _, name in places if not any(name != one and name in one for *_, one in places)]
    figures = [one for one in figures if not any(start <= one.start < start + len(name) for start, name in spans)]
    # In "York trails the 45 of Leeds", the figure belongs to the name after it.
    is_name_first = bool(spans and figures) and spans[0][0] < figures[0].start
    if is_name_first and any(
        _TIE.fullmatch(text, one.end, start) for one in figures for start, _ in spans if start > one.end
    ):
        return
    events: list[tuple[int, str | Figure]] = [*spans, *((one.start, one) for one in figures)]
    ordered = [event for _, event in sorted(events, key=lambda event: event[0])]
    runs = [list(run) for _, run in groupby(ordered, key=lambda event: isinstance(event, str))]
    for first, second in zip(runs[::2], runs[1::2], strict=True) if len(runs) % 2 == 0 else ():
        named = [one for one in first + second if isinstance(one, str)]
        stated = [one for one in first + second if isinstance(one, Figure)]
        if len(named) == 1:
            yield from ((named[0], one) for one in stated)
        elif len(named) == len(stated) and _IN_ORDER.search(text):
            yield from zip(named, stated, strict=True)


def _find(name: str, text: str) -> int:
    place = text.find(name)
    around = text[max(0, place - 1) : place] + text[place + len(name) : place + len(name) + 1]
    return -1 if name.isascii() and any(one.isascii() and one.isalnum() for one in around) else place
