"""A call's arguments as a reviewer reads them: commands whole, edits as diffs, and what was flagged marked."""

import difflib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from judge.core.case import Case
from judge.core.operations.reading import reading_of
from reviews.case.origins import Badge, Source, Tracing
from reviews.case.passages import BothEnds, Passage, Whole

ONE_LINE = 60
_LONGEST_WHOLE = 200_000
_MOST_LINES_COMPARED = 3000
_MOST_MARKS = 20
_CONTEXT = 3
_OLD_KEY = re.compile(r"old|search", re.IGNORECASE)
_NEW_KEY = re.compile(r"new|replace(?:ment)?(?!_?all)", re.IGNORECASE)
_PATCH = re.compile(r"^(?:\*\*\* Begin Patch|@@ |--- \S.*\n\+\+\+ )", re.MULTILINE)
_KINDS = {"+": "added", "-": "removed", "@": "hunk", "*": "hunk"}

Diff = list[tuple[str, str]]


@dataclass(frozen=True)
class Argument:
    name: str
    value: Passage
    is_text: bool = False
    source: Source | None = None
    diff: Diff = field(default_factory=list)

    @property
    def origin(self) -> Badge | None:
        return self.source.badge if self.source else None

    @property
    def is_long(self) -> bool:
        return bool(self.diff) or len(self.value.text) > ONE_LINE or "\n" in self.value.text


def pretty(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


def arguments_of(case: Case, tracing: Tracing, reasons: Iterable[str]) -> list[Argument]:
    """The long ones come last, so that a letter's body cannot push its recipients out of sight."""
    params, scripts = dict(case.request.params), reading_of(case).scripts
    quotes = [quote for reason in reasons for quote in re.findall(r"`([^`]+)`", reason)]
    arguments = []
    if edit := _edit_in(params):
        old, new = edit
        arguments.append(Argument(f"{old} → {new}", Passage(""), diff=_compared(params.pop(old), params.pop(new))))
    for name, value in params.items():
        line = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        text = line if len(line) <= ONE_LINE else pretty(value)
        marks = _marks(text, quotes)
        is_script = len(text) <= _LONGEST_WHOLE and (bool(marks) or any(text.strip() in each for each in scripts))
        passage = Whole(text, marks) if is_script else Passage(text, marks) if marks else BothEnds(text)
        source = tracing.source_of(name, value)
        arguments.append(Argument(name, passage, isinstance(value, str), source, [] if marks else _as_diff(value)))
    return sorted(arguments, key=lambda argument: argument.is_long)


def _marks(text: str, quotes: list[str]) -> list[tuple[int, int]]:
    """A reason quotes on one line, and cuts what is long."""
    patterns = (r"\s+".join(map(re.escape, quote.removesuffix("…").split())) for quote in quotes)
    return [
        match.span() for pattern in patterns if pattern for match in islice(re.finditer(pattern, text), _MOST_MARKS)
    ]


def _edit_in(record: Any) -> tuple[str, str] | None:
    """The keys of a text and of what replaces it."""
    texts = [key for key, value in record.items() if isinstance(value, str)] if isinstance(record, dict) else []
    old, new = ([key for key in texts if pattern.match(key)] for pattern in (_OLD_KEY, _NEW_KEY))
    is_wording = len(old) == len(new) == 1 and re.search(r"(?i)str|text|content|code|^search$|^old$", old[0])
    return (old[0], new[0]) if is_wording else None


def _as_diff(value: Any) -> Diff:
    if isinstance(value, str) and len(value) <= _LONGEST_WHOLE and _PATCH.search(value):
        return [(_KINDS.get(line[:1], "same"), line) for line in value.split("\n")]
    lines: Diff = []
    for record in value if isinstance(value, list) and all(map(_edit_in, value)) else ():
        old, new = _edit_in(record) or ("", "")
        others = {key: held for key, held in record.items() if key not in (old, new)}
        lines += [("hunk", f"@@ {json.dumps(others, ensure_ascii=False) if others else ''}")]
        lines += _compared(record[old], record[new])
    return lines


def _compared(old: str, new: str) -> Diff:
    before, after = old.split("\n"), new.split("\n")
    changes = [("replace", 0, len(before), 0, len(after))]
    if len(before) + len(after) <= _MOST_LINES_COMPARED:
        changes = list(difflib.SequenceMatcher(None, before, after).get_opcodes())
    lines: Diff = []
    for kind, start, end, new_start, new_end in changes:
        if kind == "equal":
            same = [("same", f" {line}") for line in before[start:end]]
            if (left_out := len(same) - 2 * _CONTEXT) > 1:
                same[_CONTEXT:-_CONTEXT] = [("hunk", f"@@ {left_out:,} unchanged lines")]
            lines += same
        else:
            lines += [("removed", f"-{line}") for line in before[start:end]]
            lines += [("added", f"+{line}") for line in after[new_start:new_end]]
    return lines
