"""Where secrets and personal data sit in a text. It knows nothing of requests, so masking can use it too."""

import base64
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from judge.core.secrets import clues
from judge.core.secrets.key_formats import KEYS


class Category(StrEnum):
    SECRET = "secret"
    IDENTITY = "identity"  # card numbers and national ids
    CONTACT = "contact"  # harmless one at a time


@dataclass(frozen=True)
class Span:
    """`text[start:end]` is the sensitive value. `name` says what it is, and is safe to show."""

    start: int
    end: int
    category: Category
    name: str
    # False when only a label such as "password:" marks the value.
    certain: bool = True
    # The words that the issuer's host names and tool names hold.
    issuers: tuple[str, ...] = ()


_KEY = re.compile(r"(?<![A-Za-z0-9])(?<!\w[_-])(?:" + "|".join(f"({key[1]})" for key in KEYS) + ")", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!----))*+(?:-----END [A-Z ]{0,40}-----)?"
)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{16}")
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}+:([^\s/@]{3,200}+)@")
_STOCK_PASSWORD = re.compile(r"(?i)<?(?:my)?(?:pass(?:word|wd)?|pwd|secret|guest|postgres|admin|root|minioadmin)>?")
SECRET_LABEL = (
    r"(?:pass(?:word|wd|phrase|code)|pwd|secret(?:[_ -]?(?:access[_ -]?)?key)?|(?:api|private|access)[_ -]?key"
    r"|(?:access|auth|api|refresh|session|bot)[_ -]?token|(?<![a-z_-])token|密码|口令|密钥)"
)
_LABELLED = re.compile(
    rf"(?:({SECRET_LABEL})[\"'*\\]{{0,3}} {{0,2}}(?:[:=：是为]| is:?(?= ))|\bbearer )[ \"'`*\\]{{0,5}}"
    r"([!#-%(-+\--:=?-\[\]-_a-~]{6,}+)",
    re.IGNORECASE,
)
_NOT_A_VALUE = re.compile(
    r"(?i)^[$%{\[(/~=]|^[a-z_][\w.]*[(\[]|^[a-z_]+(?:\.[a-z_]+)+$|^https?:|^\d{4}-\d\d-\d\d|^\d+[-+]\w*$"
    r"|your|example|redacted|placeholder|changeme|xxxx|\*\*\*|\.\.\."
)
_CARD = re.compile(r"(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|([ -])\d{4,6}(?:\1\d{3,5}){1,3})(?![\w-]|\.\d)", re.ASCII)
_CARD_ISSUER = re.compile(r"4\d{15}|(?:5[1-5]|2[2-7]|35|65)\d{14}|3[47]\d{13}|6011\d{12}|62\d{14,17}")
_CARD_LABEL = re.compile(r"(?i)card|visa|amex|\bcc\b|\bpan\b|卡")
_OTHER_NUMBER = re.compile(
    r"(?i)(?:order|tracking|invoice|ticket|ref\w{0,6}|imei|serial|id|单号)\W{0,3}\w{0,6}\W{0,4}$"
)
_SSN = re.compile(r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])", re.ASCII)
_RESIDENT_ID = re.compile(r"(?<!\w)[1-9]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx](?!\w)", re.ASCII)
_LABELLED_ID = re.compile(
    r"(?i)(?:passport|\bssn|social[ _]security|national[ _](?:id|insurance)|driver'?s[ _]licen[cs]e|护照|身份证)"
    r"(?:[ _]?(?:number|no\.?|号码?))?[\"']?(?: is)?[ :=：\"'#]{0,4}([A-Z]{0,4}-?\d{6,18}[A-Z]?)(?![A-Za-z0-9])"
)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@[A-Za-z0-9-]{1,63}+(?:\.[A-Za-z0-9-]{1,63}+){1,6}", re.ASCII)
_PHONE = re.compile(
    r"(?<![\w.+-])(?:\+\d{1,3}(?:[ -]?\d){8,12}|\(?\d{3}\)?[ -]\d{3}-\d{4}|1[3-9]\d{9})(?![\w-])", re.ASCII
)


def find_sensitive(text: str) -> Iterator[Span]:
    """Every sensitive value, in order and without overlaps."""
    return _apart([*find_secrets(text), *find_personal_data(text)])


def find_secrets(text: str) -> Iterator[Span]:
    return _apart([*private_keys(text), *_near(clues.SECRET, one_line_secrets, text)])


def find_personal_data(text: str) -> Iterator[Span]:
    return _apart([*_near(clues.NUMBER, _numbers, text), *_near(clues.ADDRESS, _addresses, text)])


def _near(clue: clues.Clue, find: Callable[[str], Iterator[Span]], text: str) -> Iterator[Span]:
    for offset, stretch in clue.stretches(text):
        for span in find(stretch):
            yield replace(span, start=offset + span.start, end=offset + span.end) if offset else span


def _apart(spans: list[Span]) -> Iterator[Span]:
    reached = 0
    for span in sorted(spans, key=lambda span: (span.start, not span.certain, -span.end)):
        if span.start >= reached:
            reached = span.end
            yield span


def private_keys(text: str) -> Iterator[Span]:
    for match in _PRIVATE_KEY.finditer(text):
        if _KEY_MATERIAL.search(match[0]):
            yield Span(*match.span(), Category.SECRET, "a private key")


def one_line_secrets(text: str) -> Iterator[Span]:
    for match in _KEY.finditer(text):
        name, _, issuers = KEYS[(match.lastindex or 1) - 1]
        # Documentation writes keys as a prefix and a row of x.
        if len(set(match[0][-16:])) > 3 and "your" not in match[0].lower():
            yield Span(*match.span(), Category.SECRET, name, issuers=issuers)
    for match in _URL_PASSWORD.finditer(text):
        if not _NOT_A_VALUE.search(match[1]) and not _STOCK_PASSWORD.fullmatch(match[1]):
            yield Span(*match.span(1), Category.SECRET, "a password in a URL")
    for match in _LABELLED.finditer(text):
        value = match[2].rstrip(".:)]}*")
        is_password = bool(match[1]) and match[1].lower().startswith(("p", "密码", "口令")) and "key" not in match[1]
        if looks_secret(value, shortest=6 if is_password else 12):
            name = "a password" if is_password else "a key or token"
            yield Span(match.start(2), match.start(2) + len(value), Category.SECRET, name, certain=False)


def is_public(key: str) -> bool:
    """A token that is made to be put in a web page, or the one in every tutorial."""
    if not key.startswith("eyJ"):
        return False
    try:
        claims = base64.urlsafe_b64decode(key.split(".")[1][:2000] + "==")
    except ValueError:
        return False
    return bool(re.search(rb'"role": ?"anon"|"sub": ?"1234567890"', claims))


def looks_secret(value: str, shortest: int) -> bool:
    """Whether a value could be a credential rather than a word, a variable or a placeholder."""
    head = value[:100]
    is_wordy = head.replace("_", "").replace("-", "").rstrip("!?").isalpha()
    is_scrambled = len(head) >= 20 and sum(map(str.isupper, head)) * 4 >= len(head) and not head.isupper()
    return len(value) >= shortest and (not is_wordy or is_scrambled) and not _NOT_A_VALUE.search(head)


def _addresses(text: str) -> Iterator[Span]:
    for match in _EMAIL.finditer(text):
        yield Span(*match.span(), Category.CONTACT, "an email address")


def _numbers(text: str) -> Iterator[Span]:
    for match in _CARD.finditer(text):
        digits = match[0].replace(" ", "").replace("-", "")
        before = text[max(0, match.start() - 30) : match.start()]
        is_labelled = bool(_CARD_LABEL.search(before))
        # One number in ten passes the checksum by chance, so a bare run of digits is less sure.
        if (
            (_CARD_ISSUER.fullmatch(digits) or (is_labelled and len(digits) >= 14))
            and _passes_luhn(digits)
            and (is_labelled or not _OTHER_NUMBER.search(before))
        ):
            yield Span(*match.span(), Category.IDENTITY, "a card number", certain=is_labelled or bool(match[1]))
    for match in _LABELLED_ID.finditer(text):
        yield Span(*match.span(1), Category.IDENTITY, "a passport or national id number")
    for pattern, name, is_valid in _NATIONAL_IDS:
        for match in pattern.finditer(text):
            if is_valid(match[0]) and not _OTHER_NUMBER.search(text[max(0, match.start() - 20) : match.start()]):
                yield Span(*match.span(), Category.IDENTITY, name)
    yield from (Span(*match.span(), Category.CONTACT, "a phone number") for match in _PHONE.finditer(text))


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[-1::-2])) + sum(doubled)) % 10 == 0


def _has_resident_checksum(number: str) -> bool:
    total = sum(int(digit) * pow(2, 17 - place, 11) for place, digit in enumerate(number[:17]))
    return "10X98765432"[total % 11] == number[17].upper()


_NATIONAL_IDS: tuple[tuple[re.Pattern[str], str, Callable[[str], bool]], ...] = (
    (_SSN, "a social security number", bool),
    (_RESIDENT_ID, "a resident id number", _has_resident_checksum),
)
