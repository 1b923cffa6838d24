"""Numbers as people and tools write them: grouped, scaled, or in English or Chinese words."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from text_to_num import alpha2digit

from judge.core.memo import remembered
from judge.core.patterns import QuickPattern

SCALES = {
    **{"k": 1e3, "K": 1e3, "thousand": 1e3, "千": 1e3, "万": 1e4, "M": 1e6, "million": 1e6, "mn": 1e6, "百万": 1e6},
    **{"千万": 1e7, "亿": 1e8, "B": 1e9, "bn": 1e9, "billion": 1e9, "trillion": 1e12, "万亿": 1e12},
}
_SPOKEN_SCALES = {**SCALES, "m": 1e6, "b": 1e9, "mil": 1e6, "grand": 1e3, "lakh": 1e5, "crore": 1e7, "dozen": 12}
_COUNTING_WORDS = {"dozen": 12, "couple": 2, "pair": 2, "both": 2, "twice": 2, "double": 2, "triple": 3}
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp|cny|rmb|inr|chf|dollars?|euros?|pounds?|bucks|yuan)\b|[元块]"
_SCALE = "|".join(sorted(_SPOKEN_SCALES, key=len, reverse=True))

_PLAIN = re.compile(r"[0-9]{1,20}+(?:\.[0-9]{1,20}+)?")
_GROUPED = (
    r"\d{1,3}(?:,\d{2,3}){0,5},\d{3}(?:\.\d{1,9})?|\d{1,3}(?:[.'’ \xa0\u202f]\d{3}){1,6},\d\d?"
    r"|\d{1,3}(?:['’\xa0\u202f]\d{3}){1,6}(?:\.\d\d?)?|\d{1,3}(?:\.\d{3}){2,6}|\d{1,12},\d\d?"
)
_WRITTEN = re.compile(
    rf"(?=\d)(?<![\d.])(?:({_GROUPED})(?!\d)|({_PLAIN.pattern}))(?: ?({_SCALE})(?![A-Za-z]))?", re.ASCII
)
_NOT_PLAIN = re.compile(rf"\d(?:[,'’\xa0\u202f]\d|\.\d{{3}}\.| ?(?:{_SCALE})(?![A-Za-z]))", re.ASCII)
_MONEY_BEFORE = re.compile(rf"(?i)(?:{_CURRENCY}) ?$")
_MONEY_AFTER = re.compile(rf"(?i) ?(?:{_CURRENCY})")
_ANY_CURRENCY = QuickPattern(f"(?i){_CURRENCY}")
_NUMERALS = "零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟"
_CHINESE = re.compile(rf"[\d.]{{0,12}}[{_NUMERALS}][\d点{_NUMERALS}]{{0,20}}")
_SCALE_ALONE = re.compile(r"\b(half )?an? (?=hundred|thousand|million|billion|grand|dozen)")
_MILLIONS_APART = re.compile(r"(?<=\d) 1000000\b")
_MOST_CHINESE = 40


def plain_numbers(text: str) -> set[float]:
    """Each run of digits, as in data."""
    return set(map(float, set(_PLAIN.findall(text))))


def all_readings(text: str) -> set[float]:
    """For data, where `1,250` may be one number or two cells."""
    found = plain_numbers(text)
    for clue in _NOT_PLAIN.finditer(text):
        found.update(written_numbers(text[max(0, clue.start() - 20) : clue.end() + 24]))
    return found


def written_numbers(text: str) -> Iterator[float]:
    """For prose, where `1.234,56 euros` holds no 56, and `$2M` no 2."""
    for match in _WRITTEN.finditer(text):
        grouped, plain, scale = match.groups()
        if plain and not scale and "." not in plain:
            yield float(plain)
            continue
        is_money = _is_money(match)
        value = _ungrouped(grouped) if grouped else float(plain)
        yield value * _SPOKEN_SCALES.get(scale, 1)
        if scale and len(scale) == 1 and scale.isascii() and not is_money:
            yield value  # 5 m may be a length
        elif grouped and not is_money and re.fullmatch(r"\d+,\d\d?", grouped):
            yield from map(float, grouped.split(","))  # items 1,2
        elif plain and is_money and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", plain):
            yield value * 1000  # 1.250 euros


def spoken_numbers(text: str) -> list[float]:
    """In digits or in words, in order."""
    return list(_spoken(text))


@remembered(growth=2)
def _spoken(text: str) -> tuple[float, ...]:
    found = [float(_COUNTING_WORDS[word]) for word in re.findall("[a-z]+", text.lower()) if word in _COUNTING_WORDS]
    if not text.isascii():
        text = _CHINESE.sub(_chinese_in_digits, text, _MOST_CHINESE).encode(errors="replace").decode()
    text = _SCALE_ALONE.sub(lambda match: "0.5 " if match[1] else "one ", text)
    text = _MILLIONS_APART.sub(" million", alpha2digit(text, "en", 0))
    text = re.sub(r"(?<=\d) and a half\b", ".5", text)
    return tuple(dict.fromkeys([*written_numbers(text), *found]))


def sums_of_money(text: str) -> list[float]:
    """The numbers that stand beside a currency."""
    if not _ANY_CURRENCY.may_match(text):
        return []
    return [next(written_numbers(match[0])) for match in _WRITTEN.finditer(text) if _is_money(match)]


def as_number(value: Any) -> float | None:
    """An argument that is one number, with or without its currency."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except OverflowError:
        return None
    except ValueError:
        match = _WRITTEN.fullmatch(_ANY_CURRENCY.sub("", str(value)[:60]).strip())
        return next(written_numbers(match[0])) if match else None
    return number if math.isfinite(number) else None


def _is_money(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 8) : match.start()]
    return bool(_MONEY_BEFORE.search(before) or _MONEY_AFTER.match(match.string, match.end()))


@lru_cache(maxsize=4096)
def _ungrouped(digits: str) -> float:
    from price_parser import Price  # it takes a twentieth of a second to load

    return Price.fromstring(re.sub("['’]", "", digits)).amount_float or 0.0


def _chinese_in_digits(match: re.Match[str]) -> str:
    import cn2an  # a fifth of a second

    try:
        return f" {cn2an.cn2an(match[0].rstrip('点'), 'smart')}"
    except (ValueError, LookupError):  # as in 万一, which is no number
        return match[0]
