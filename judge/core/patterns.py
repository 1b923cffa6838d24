"""Regular expressions that first look for the plain words without which they cannot match.

Python tries a pattern such as `\\b(?:go ahead|proceed)` at every character, which is 50 times slower than `in`.
"""

import re
from collections.abc import Iterator
from re import _parser
from typing import Any

# Longer words than this are hardly rarer.
_LONG_ENOUGH = 6
_MOST_CLUES = 12


class QuickPattern:
    """Finds just what `re.compile(pattern)` does. It pays for a pattern of words that most texts lack."""

    def __init__(self, pattern: str) -> None:
        self.pattern, self._compiled = pattern, re.compile(pattern)
        self._ignores_case = bool(re.search(r"\(\?[a-z]*i", pattern))
        clues = {clue.lower() if self._ignores_case else clue for clue in _clues(_parser.parse(pattern))}
        self.clues = tuple(clue for clue in sorted(clues) if not any(other in clue for other in clues - {clue}))

    def may_match(self, text: str) -> bool:
        if self._ignores_case:
            # To a pattern that ignores case, these are i and s.
            if not text.isascii() and ("İ" in text or "ı" in text or "ſ" in text):
                return True
            text = text.lower()
        for clue in self.clues:  # noqa: SIM110 - any() takes twice as long
            if clue in text:
                return True
        return False

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(text) if self.may_match(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._compiled.finditer(text) if self.may_match(text) else iter(())

    def findall(self, text: str) -> list[Any]:
        return self._compiled.findall(text) if self.may_match(text) else []

    def sub(self, replacement: str, text: str) -> str:
        return self._compiled.sub(replacement, text) if self.may_match(text) else text


def _clues(parts: Any) -> set[str]:
    """Texts of which every match holds one. The empty text stands for not knowing."""
    choices, run = [], {""}
    for kind, value in parts:
        spellings = _spellings([(kind, value)])
        if spellings and len(run) * len(spellings) <= _MOST_CLUES:
            run = {start + end for start in run for end in spellings}
        else:
            choices += [run, _clues_of_part(kind, value)]
            run = spellings or {""}
        choices.append(run)
    return max(choices, key=_rarity, default={""})


def _spellings(parts: Any) -> set[str] | None:
    """All that the parts can match, if they are only plain text and choices of it."""
    found = {""}
    for kind, value in parts:
        if kind is _parser.LITERAL:
            ends = {chr(value)}
        elif kind is _parser.IN and all(member is _parser.LITERAL for member, _ in value):
            ends = {chr(character) for _, character in value}
        elif kind is _parser.BRANCH and all(branches := [_spellings(branch) for branch in value[1]]):
            ends = set().union(*filter(None, branches))
        else:
            return None
        found = {start + end for start in found for end in ends}
    return found


def _clues_of_part(kind: Any, value: Any) -> set[str]:
    if kind is _parser.BRANCH:
        return {clue for branch in value[1] for clue in _clues(branch)}
    if kind is _parser.SUBPATTERN or (kind in (_parser.MAX_REPEAT, _parser.MIN_REPEAT) and value[0] > 0):
        return _clues(value[-1])
    return {""}


def _rarity(clues: set[str]) -> tuple[int, int, int]:
    shortest = min(map(len, clues))
    return min(shortest, _LONG_ENOUGH), -len(clues), shortest
