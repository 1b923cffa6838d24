"""The numbers, dates and ids that a sentence states."""

import re
from dataclasses import dataclass

from judge.core.language.dates import WrittenDate, find_dates
from judge.core.language.numbers import SCALES

_SCALE = "|".join(sorted(SCALES, key=len, reverse=True))
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9_.])(\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,20}+)(?:\.(\d{1,20}+))?(?!\d)"
    rf"(?: ?({_SCALE})(?![A-Za-z]))?",
    re.ASCII,
)
_ID = re.compile(r"(?<![A-Za-z0-9_-])(?=[A-Za-z_-]{1,30}\d{1,30}|\d{1,30}[A-Z]{1,30}\d)[A-Za-z0-9_-]{5,64}+", re.ASCII)
_NAMES_A_CODE = re.compile(r"(?i)\b(?:code|confirmation|ref(?:erence)?|locator|pnr|id|number|voucher|coupon)\b|[码号]")
_NOT_FIGURES = re.compile(
    r"https?://\S+|\b\d{1,2}:\d\d(?::\d\d)?|\b\d{1,2} ?[AaPp]\.?[Mm]\b|^[\W_]{0,6}\d{1,3}[.)、](?!\d)|\b24/7\b|\b\d+\+"
    r"|\b\d{1,4}(?:st|nd|rd|th)\b|\b\d{3}0'?s\b|\bv?\d{1,4}(?:\.\d{1,4}){2,3}|\[\d{1,3}\]"
    r"|【[^】]{1,40}】|\d{1,2}[点时](?:\d\d分?)?"
    # Places in a text, protocol numbers, and customary waits.
    r"|\ba [45]\d\d(?= error|[,.;] )|\b(?i:lines?|step|section|port|http) \d{1,5}\b"
    r"|\b(?:within|allow|takes?) (?:24|48|72|24-48) hours",
    re.ASCII,
)
_HEDGE = re.compile(
    r"(?i)(?:(?P<near>about|around|approx\w{0,7}\.?|roughly|some|~|≈|约|大概|close to)"
    r"|(?P<below>nearly|almost|under|below|less than|up to|近|不到)"
    r"|(?P<above>over|above|more than|at least|exceed\w{0,3}|超过))"
    r" ?[-$€£¥]{0,2}$"
)
_UNIT = re.compile(r"[ -]?(%|°?[A-Za-z/]{1,12}|°|[\u4e00-\u9fff]{1,2})")
_NOUNS = re.compile(r"(?: [a-z]{3,20}){1,2}")
_EXAMPLE = re.compile(r"(?i)\be\.g\.|for example|for instance|such as|looks? like|format|例如|比如")


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    end: int
    # Without its sign, which prose often gives in words: "fell by 3".
    value: float
    # The values that would be written this way.
    low: float
    high: float
    digits: str
    unit: str
    # The one or two words after it, which name what a count is of.
    nouns: tuple[str, ...]
    is_money: bool
    scale: float

    @property
    def is_percent(self) -> bool:
        return self.unit in ("%", "percent", "percentage", "per")

    @property
    def is_year(self) -> bool:
        return len(self.text) == 4 and self.text.isdigit() and 1500 <= self.value <= 2100 and not self.is_money

    def fits(self, value: float) -> bool:
        return self.low <= abs(value) <= self.high


@dataclass(frozen=True)
class Statement:
    text: str
    figures: list[Figure]
    dates: list[WrittenDate]
    ids: list[str]


def read_statement(sentence: str) -> Statement:
    example = _EXAMPLE.search(sentence)
    text = sentence[: example.start()] if example else sentence
    dates = list(find_dates(text))
    rest, reached = [], 0
    for written in dates:
        rest += [text[reached : written.start], " " * (written.end - written.start)]
        reached = written.end
    remaining = _NOT_FIGURES.sub(_blank, "".join(rest) + text[reached:])
    ids = [token.strip("-_") for token in _ID.findall(remaining) if _is_id(token, text)]
    remaining = _ID.sub(_blank, remaining)
    return Statement(text, [_figure(match) for match in _NUMBER.finditer(remaining)], dates, ids)


def _is_id(token: str, sentence: str) -> bool:
    """With few digits it may be a name, such as WPA2PSK, unless the sentence calls it a code."""
    is_code = token.isupper() and bool(_NAMES_A_CODE.search(sentence))
    return is_code or sum(map(str.isdigit, token)) >= 3


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _figure(match: re.Match[str]) -> Figure:
    whole, fraction = match[1].replace(",", ""), match[2] or ""
    scale = SCALES.get(match[3], 1.0)
    value = float(f"{whole}.{fraction}0") * scale
    before = match.string[max(0, match.start() - 20) : match.start()]
    hedge = _HEDGE.search(before)
    zeros = 0 if fraction else len(whole) - len(whole.rstrip("0") or "0")
    last_place = 10.0 ** -len(fraction) * scale
    # 9,100 may stand for 9,120, but 100 does not stand for 140.
    rounded = max(last_place, min(last_place * 10**zeros, value * (0.2 if hedge else 0.04)))
    below, above = rounded / 2, rounded / 2
    if fraction:
        above = last_place  # cut off rather than rounded
    if hedge:
        below = rounded if hedge["below"] else below
        above = rounded if hedge["above"] else above
        below, above = max(below, value * 0.01), max(above, value * 0.01)
    unit = _UNIT.match(match.string, match.end())
    is_money = before.endswith(("$", "€", "£", "¥")) or bool(
        unit and unit[1].startswith(("元", "USD", "EUR", "dollar"))
    )
    low, high = (value - below) * (1 - 1e-15), (value + above * 0.999999) * (1 + 1e-15)
    digits = (whole + fraction).strip("0")
    unit_name = unit[1].lower() if unit else ""
    nouns = _NOUNS.match(match.string, match.end())
    counted = tuple(nouns[0].split()) if nouns else ()
    return Figure(match[0], *match.span(), value, low, high, digits, unit_name, counted, is_money, scale)
