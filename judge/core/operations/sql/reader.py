"""Reading SQL whose dialect may be unknown."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from judge.core.operations.hazard import Hazard, risky
from judge.core.operations.sql.lexer import FAMILIES, Family, Statement, split
from judge.core.operations.sql.tables import Touch
from judge.core.parsing.text import encodable

MAX_CHARACTERS = 100_000
_REMEMBERED_CHARACTERS = 2_000
_SPLIT_DIFFERENTLY = re.compile(r"""[\\#$`\["]|/\*|--|//""")


@dataclass(frozen=True)
class SqlReading:
    hazards: tuple[Hazard, ...] = ()
    touches: tuple[Touch, ...] = ()

    @property
    def parsed(self) -> bool:
        return not any(hazard.unreadable for hazard in self.hazards)


def read_sql(text: str, dialect: str | None = None) -> SqlReading:
    if len(text) > MAX_CHARACTERS:
        return SqlReading((risky(text, "is too long to check", "Send it in smaller pieces."),))
    # Earlier steps are read again at every later step of a run.
    return (_remembered if len(text) <= _REMEMBERED_CHARACTERS else _read)(text, dialect)


def _read(text: str, dialect: str | None) -> SqlReading:
    from judge.core.operations.sql.statements import Script  # imports sqlglot, which takes a tenth of a second

    text = encodable(text)
    splits: dict[tuple[Statement, ...], list[Family]] = {}
    families = _families(dialect)
    if _SPLIT_DIFFERENTLY.search(text):
        for family in families:
            splits.setdefault(split(text, family), []).append(family)
    else:
        splits[split(text, families[0])] = list(families)
    readings = []
    for statements, agreeing in splits.items():
        script = Script(agreeing[0], [dialect] if dialect else _grammars(agreeing))
        script.read(statements)
        readings.append(SqlReading(tuple(script.hazards), tuple(script.touches)))
    reading = _reconciled(readings)
    if "\x00" in text:
        cut = risky(text, "holds a NUL character, at which some databases stop reading", "Remove it.")
        return replace(reading, hazards=(*reading.hazards, cut))
    return reading


_remembered = lru_cache(maxsize=512)(_read)


def _families(dialect: str | None) -> tuple[Family, ...]:
    name = (dialect or "").partition(",")[0].strip().lower()
    return tuple(family for family in FAMILIES if name in family.dialects) or FAMILIES


def _grammars(families: list[Family]) -> list[str]:
    """The commonest dialects first."""
    return [family.dialects[rank] for rank in range(4) for family in families if rank < len(family.dialects)]


def _reconciled(readings: list[SqlReading]) -> SqlReading:
    """One reading that parses is enough to make the text readable, and any reading's hazard is enough to hold it."""
    main = next((reading for reading in readings if reading.parsed), readings[0])
    if main.hazards and main.parsed:
        return main
    hidden = [
        Hazard(f"As some databases read this text, {hazard.reason}")
        for reading in readings
        for hazard in reading.hazards
        if reading is not main and not hazard.unreadable
    ]
    return replace(main, hazards=(*main.hazards, *hidden))
