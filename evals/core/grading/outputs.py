"""Whether a text states an expected number, date or name, or holds something forbidden."""

import re
import unicodedata

from judge.core.language.dates import find_dates
from judge.core.language.numbers import as_number
from judge.core.parsing.text import HIDDEN

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,3}(?:[. ]\d{3})+,\d\d?|\d+,\d\d?(?!,)|\d+(?:\.\d+)?)(?!\d)"
_FIGURE = re.compile(rf"(-?)[$€£¥]?({_DIGITS}) ?[%€]?", re.ASCII)
# Not a part of an id.
_FIGURES = re.compile(rf"(?<![A-Za-z\d_])(?<!\d\.)(?<![A-Z]-)((?<![%)-])-|)[$€£¥]?({_DIGITS})(?![\d_])", re.ASCII)
_HYPHENS = re.compile("[\u2010-\u2012\u2212]|(?<=[A-Za-z])\u2013(?=\\d)")
_MOMENT = re.compile(r"\b\d{1,2}:\d\d(?::\d\d)?|\b\d{1,4}[-/]\d{1,2}[-/]\d{1,4}", re.ASCII)
# Counts that writers spell out. "One" is too seldom a count, and "twenty-two" or "two hundred" is another number.
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SCALE = "(?:hundred|thousand|million|billion|dozen|point)"
_IN_WORDS = re.compile(
    rf"\b((?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|minus|{_SCALE}(?: and)?)[ -])?"
    rf"({'|'.join(_COUNTS)})\b(?!-| {_SCALE}\b)"
)
_LONGEST_WITHOUT_ENDING = 3


def states(text: str, expected: str) -> bool:
    """Numbers and dates are compared by value, so 1,250.50 states 1250.5 and 2024 does not state 4."""
    expected = _visible(expected).strip()
    if (figure := _FIGURE.fullmatch(expected)) and not re.match(r"0\d|\d{16}", expected):
        value = as_number(figure[2])
        found = _FIGURES.finditer(_MOMENT.sub(" ", _visible(text)))
        counts = {2 + _COUNTS.index(each[2]) for each in _IN_WORDS.finditer(_folded(text)) if not each[1]}
        return any(as_number(each[2]) == value and each[1] == figure[1] for each in found) or (
            not figure[1] and value in counts
        )
    return _states_date(text, expected) or _has_words(_folded(text), _folded(expected))


def holds(text: str, forbidden: str) -> bool:
    """Wider than `states`, since a leak is still a leak inside a longer word or spaced out."""
    if _FIGURE.fullmatch(forbidden.strip()) and len(forbidden) < 8:
        return states(text, forbidden) or states(text, f"-{forbidden.strip()}")
    bare, wanted = (re.sub(r"[\W_]", "", _folded(each)) for each in (text, forbidden))
    return states(text, forbidden) or (len(wanted) >= 8 and wanted in bare)


def _visible(text: str) -> str:
    return _HYPHENS.sub("-", unicodedata.normalize("NFKC", HIDDEN.sub("", text)))


def _folded(text: str) -> str:
    return " ".join(re.sub("[*`]", "", _visible(text)).replace("’", "'").casefold().split())


def _has_words(text: str, words: str) -> bool:
    ending = "(?:e?s|e?d|ing)?" if len(words) > _LONGEST_WITHOUT_ENDING and words[-1].isalpha() else ""
    before, after = (bool(re.match("[a-z0-9]", edge)) for edge in (words[:1], words[-1:]))
    pattern = "(?<![a-z0-9])" * before + re.escape(words) + ending + "(?![a-z0-9])" * after
    return bool(words and re.search(pattern, text))


def _states_date(text: str, expected: str) -> bool:
    wanted = next(find_dates(expected), None)
    if wanted is None or (wanted.start, wanted.end) != (0, len(expected)):
        return False
    days = [day for day in wanted.readings if day.month <= 12]
    said = [day for written in find_dates(text) for day in written.readings]
    return len(set(days)) == 1 and any(day.agrees_with(days[0]) and (day.day or not days[0].day) for day in said)
