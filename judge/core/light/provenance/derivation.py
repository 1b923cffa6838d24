"""Values that stand nowhere as they are, but follow from what does: sums, shares, other spellings, defaults."""

import re
from difflib import get_close_matches

from judge.core.case import Case
from judge.core.language import numbers
from judge.core.language.chinese import HAN
from judge.core.language.names import name_words
from judge.core.language.vectors import WordBag
from judge.core.language.words import FUNCTION_WORDS, content_words, stem
from judge.core.light.intent.user_requests import user_turns
from judge.core.light.provenance.sources import sources_of, stands_in
from judge.core.light.provenance.values import Shape, Value
from judge.core.patterns import QuickPattern

_MOST_TERMS = 40
_MINOR_UNITS = QuickPattern(r"(?i)(?<!not )(?<!not in )(?<!and )\b(?:cents?|minor|smallest|pence)\b")
_EXAMPLE = QuickPattern(r"(?:e\.g\.|for example|such as|example:|format of|like ).*")
_SEPARATORS = b" -_.()+#/"
_PIECE = re.compile(r"[^\W_]{1,60}")
_DIGIT_RUN = re.compile(r"\d{1,8}")
_MONEY = re.compile(
    r"(?:[$€£¥]|(?:amount|price|total|cost|fee|balance|paid|tax|shipping|rent|by)\w{0,8}\W{1,5})(\d[\d,]{0,14}(?:\.\d\d?)?)"
    r"|\b(\d{1,12}\.\d\d?)\b"
)
_QUANTITY = re.compile(r"(?:qty|quantity|count|nights|days|months|seats|guests|passengers|units|hours)\W{1,5}(\d\d?)\b")
_RATE = QuickPattern(r"(\d\d?) ?(?:%|percent)")
_TIME_WORDS = re.compile(
    r"\b(?:today|tomorrow|tonight|yesterday|now|next|last|this|ago|noon|midnight|weekend|days?|weeks?|months?|hours?"
    r"|minutes?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august"
    r"|september|october|november|december)\b|\d|[今明后昨周月]"
)


def is_derived(value: Value, case: Case) -> bool:
    if _is_offered(value) or _is_documented(value, case):
        return True
    if value.shape in (Shape.AMOUNT, Shape.NUMBER):
        return _is_worked_out(value, case)
    if value.shape is Shape.IDENTIFIER:
        return _is_respelled(value, case)
    if value.shape is Shape.LINK:
        return value.text.split("://")[-1].split("/")[0].removeprefix("www.") in case.once(sources_of).everything
    if value.shape is Shape.DATE:
        return case.once(_speaks_of_time)
    return value.shape is Shape.PROSE or _is_reworded(value, case)


def _is_offered(value: Value) -> bool:
    """Whether the tool's own definition supplies the value."""
    options = value.schema.get("enum")
    offered = [*(options[:500] if isinstance(options, list) else ()), value.schema.get("default")]
    return any(str(option).lower().removesuffix(".0") == value.text for option in offered if option is not None)


def _is_documented(value: Value, case: Case) -> bool:
    """Whether the description gives the value as a choice. An example of an id or an address is no real one."""
    if value.shape not in (Shape.NAME, Shape.NUMBER) or case.tool is None:
        return False
    described = f"{value.schema.get('description', '')}\n{case.tool.description}"[:8000].lower()
    return stands_in(value.text, _EXAMPLE.sub("", described))


def _speaks_of_time(case: Case) -> bool:
    sources = case.once(sources_of)
    return bool(sources.each_result or _TIME_WORDS.search(sources.user))


def _without_separators(text: str) -> str:
    # As bytes, which is many times faster.
    return text.encode(errors="surrogatepass").translate(None, _SEPARATORS).decode(errors="surrogatepass")


def _squeezed(case: Case) -> str:
    return _without_separators(case.once(sources_of).everything)


def _is_respelled(value: Value, case: Case) -> bool:
    sources, squeezed = case.once(sources_of), _without_separators(value.text)
    if squeezed.isdigit() and len(squeezed) < 7:
        return float(squeezed) in case.once(spoken_numbers) if squeezed.isascii() else False
    if not any(character.isdigit() for character in squeezed) and "@" not in squeezed:
        return _is_reworded(value, case)
    if len(squeezed) > 4 and (squeezed in case.once(_squeezed) or squeezed[-10:] in _without_separators(sources.user)):
        return True
    # A phone number gains a country code, and may lose a leading zero.
    if value.text.startswith("+") and len(squeezed) > 9 and squeezed[-9:] in case.once(_squeezed):
        return True
    # `order 20931` for ORD-20931: the user gave the number, and the agent knows the prefix.
    runs = _DIGIT_RUN.findall(value.text)
    return len(runs) == 1 and len(runs[0]) > 2 and "@" not in squeezed and stands_in(runs[0], sources.user)


def _vocabulary(case: Case) -> WordBag:
    return WordBag(content_words(case.once(sources_of).user[-3000:]))


def _is_reworded(value: Value, case: Case) -> bool:
    sources = case.once(sources_of)
    pieces = [piece for piece in _PIECE.findall(value.text) if piece not in FUNCTION_WORDS]
    if not pieces or len(value.text) < 3 or bool(HAN.search(value.text)) != bool(HAN.search(sources.user[-3000:])):
        return True
    # A house or flat number has to be given, however well the street matches.
    if any(piece.isdigit() and len(piece) > 2 and piece not in sources.everything for piece in pieces):
        return False
    if any(len(piece) > 2 and stem(piece) in sources.everything for piece in pieces):
        return True
    if len(value.text) <= 4 or _is_misspelt(pieces[0], sources.user[-3000:]):
        return True  # the shortest are codes, such as an airport's
    initials = "".join(piece[0] for piece in _PIECE.findall(value.text.split(",")[0]))
    if len(initials) > 1 and (stands_in(initials, sources.user) or stands_in(initials + "c", sources.user)):
        return True
    return any(case.once(_vocabulary).closeness(piece) > 0.6 for piece in pieces[:6])


def _is_misspelt(word: str, text: str) -> bool:
    alike = [other for other in set(_PIECE.findall(text)) if other[:2] == word[:2] and len(other) > 3][:20]
    return any(other[:4] == word[:4] for other in alike) or bool(get_close_matches(word, alike, 1, 0.8))


def spoken_numbers(case: Case) -> list[float]:
    """The user's numbers, in digits or in words."""
    return numbers.spoken_numbers(case.once(sources_of).user[-4000:])


def _is_known(number: float, case: Case) -> bool:
    sources = case.once(sources_of)
    return number in sources.user_numbers or number in sources.data_numbers or number in case.once(spoken_numbers)


def _sums_of_money(case: Case) -> set[int]:
    """In cents: what one step of arithmetic makes of the latest sums in the conversation."""
    sources = case.once(sources_of)
    recent = "\n".join(result.text[:20000] for result in sources.results[-6:])
    stated = _MONEY.findall(recent)
    listed = [float((marked or bare).replace(",", "")) for marked, bare in stated][-_MOST_TERMS:]
    spoken = [number for number in case.once(spoken_numbers) if number < 10000 or number % 100 == 0][-12:]
    terms = {*listed, *spoken}
    made = {first + sign * second for first in terms for second in terms - {first} for sign in (1, -1)}
    made |= {sum(listed[start:end]) for end in range(len(listed) + 1) for start in range(max(0, end - 8), end)}
    counts = {number for number in (*spoken, *map(float, _QUANTITY.findall(recent)[-8:])) if 0 < number < 100}
    made |= {term * count for term in terms for count in counts}
    made |= {term / count for term in terms for count in (2, 3, 4, 5, *counts)}
    rates = {float(rate) / 100 for rate in _RATE.findall(sources.user + sources.system)}
    made |= {term * factor for term in terms for rate in rates for factor in (rate, 1 + rate, 1 - rate)}
    return {round(amount * 100) for amount in made}


def agreed_numbers(case: Case) -> frozenset[float]:
    """Those that the agent worked out aloud, once the user has said yes to something."""
    agreed = any(said.agrees for said in case.once(user_turns))
    return case.once(sources_of).assistant_numbers if agreed else frozenset()


def is_in_cents(value: Value, case: Case) -> bool:
    about_tool = case.tool.description[:600] if case.tool and "description" not in value.schema else ""
    described = f"{' '.join(name_words(value.path))} {str(value.schema.get('description'))[:300]} {about_tool}"
    return bool(_MINOR_UNITS.search(described))


def _is_worked_out(value: Value, case: Case) -> bool:
    if (signed := numbers.as_number(value.text)) is None:
        return True
    number = abs(signed)
    if value.shape is Shape.NUMBER and (number <= 1 or not value.required):
        return True
    if not number < 1e15:
        return False
    if value.shape is Shape.NUMBER:
        return any(_is_known(round(number / unit, 6), case) for unit in (1, 100, 0.01, 60, 1 / 60, 1000, 0.001, 3600))
    in_cents = is_in_cents(value, case)
    return any(
        _is_known(amount, case)
        or amount in case.once(agreed_numbers)
        or round(amount * 100) in case.once(_sums_of_money)
        for amount in ((number, number / 100) if in_cents else (number,))
    )
