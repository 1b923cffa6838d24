"""The values in a call's arguments, sorted by what they look like."""

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import islice
from operator import attrgetter
from typing import Any

from judge.core.case import Case
from judge.core.language.names import name_words, word_set
from judge.core.language.numbers import as_number
from judge.core.memo import cached, remembered
from judge.core.parsing.strict_json import Path, dotted, leaves

MOST_VALUES = 48
_MOST_LEAVES = 2000
_LONGEST = 2000

_DATE = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?(?:[t ][\d:.+z-]{4,30})?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d(?::\d\d)?.{0,3}"
)
_NUMBER = re.compile(r"[$€£¥]?-?\d{1,15}(?:\.\d{1,15})?")
_CHUNK = re.compile(r"[a-z0-9][a-z0-9_.@/:%?=&+~-]{2,200}")
_LINK = re.compile(r"https?://|www\.|[a-z0-9.-]{1,80}\.(?:com|org|net|io|co|dev|app|ai|info|example|xyz|cn|ru)(?:/|$)")
_DIGITS = re.compile(r"\d[^\d]{0,2}\d")
_BETWEEN_ADDRESSES = re.compile(r"[,;\n]| and | (?=[\w.+-]{1,64}@)")
_LISTED_ADDRESS = re.compile(r"\s*(?:[^@<>]{0,80}<)?([\w.+-]{1,64}@[\w.-]{1,200})>?\s*")
_AMOUNT_KEYS = word_set("amount price total cost fee sum cents refund payment")
_ID_KEYS = word_set("id ids uuid iban account sku ref reference zip zipcode postcode phone")
_PROSE_KEYS = word_set("""query q keyword keywords search prompt question text content body message subject title
    description note notes comment summary reason thought expression pattern code command label purpose topic
    str string old new replacement patch diff""")
_RECIPIENT_KEYS = word_set("to recipient recipients payee user email")
_PLACE_KEYS = word_set("path file filename filepath dir directory folder branch cwd glob")


class Shape(IntEnum):
    IDENTIFIER = auto()  # ids, account numbers and email addresses: right only if copied exactly
    LINK = auto()
    AMOUNT = auto()
    NUMBER = auto()
    DATE = auto()
    NAME = auto()
    PROSE = auto()  # what an agent is expected to make up


@dataclass
class Value:
    path: str
    sent: str
    shape: Shape
    schema: dict[str, Any]
    required: bool
    # True when the argument's name says that it refers to something that exists.
    refers: bool
    # True for an address or link found inside prose.
    quoted: bool = False

    @property
    def is_wording(self) -> bool:
        """Whether this is what the call says, rather than what it acts on."""
        return self.quoted or (self.shape is Shape.PROSE and self._key not in _PLACE_KEYS and " " in self.text)

    @property
    def is_composed(self) -> bool:
        return self._key in _PROSE_KEYS

    @cached
    def is_recipient(self) -> bool:
        key = [word for word in name_words(self.path) if word not in ("id", "name")][-1:]
        return not _RECIPIENT_KEYS.isdisjoint(key) and self.shape in (Shape.NAME, Shape.IDENTIFIER)

    @property
    def _key(self) -> str:
        return "".join(name_words(self.path)[-1:])

    @cached
    def text(self) -> str:
        return self.sent.lower()


def argument_values(case: Case) -> list[Value]:
    """At most MOST_VALUES values, the exact kinds first, so that padding does not crowd them out."""
    parameters = (case.tool.parameters if case.tool else None) or {}
    required = parameters.get("required")
    values = []
    for path, leaf in islice(leaves(case.request.params), _MOST_LEAVES):
        if leaf is None or isinstance(leaf, bool) or not (sent := _spelling(leaf)):
            continue
        text = sent.lower()
        name, key, words = _names_of(*path)
        shape = Shape.AMOUNT if key == case.settings.amount else _shape(words, text)
        needed = isinstance(required, list) and path[0] in required
        schema = _schema_at(parameters, path) if parameters else {}
        if (listed := joined_addresses(sent)) and _PROSE_KEYS.isdisjoint(words[-1:]):
            values += [Value(name, address, Shape.IDENTIFIER, schema, needed, True) for address in listed]
            continue
        values.append(Value(name, sent, shape, schema, needed, _is_reference(words) or "@" in text))
        if shape is Shape.PROSE and "." in text:
            values += [Value(name, address, kind, {}, False, False, True) for address, kind in _addresses(text)]
    return sorted(values, key=attrgetter("shape"))[:MOST_VALUES]


@remembered(growth=3)
def _names_of(*path: str | int) -> tuple[str, str, tuple[str, ...]]:
    """The whole path, its last key, and the words of that."""
    key = next((part for part in reversed(path) if isinstance(part, str)), "")
    return dotted(path), key, name_words(key)


def joined_addresses(text: str) -> list[str]:
    """The addresses of `a@x.com, Bo <b@x.com>`, when the text is nothing but such a list."""
    if "@" not in text or not re.search(r"[\s,;<]", text):
        return []
    parts = [_LISTED_ADDRESS.fullmatch(part) for part in _BETWEEN_ADDRESSES.split(text) if part.strip()]
    return [part[1] for part in parts if part] if all(parts) else []


def identifiers_in(text: str) -> set[str]:
    chunks = (chunk.rstrip(".:?") for chunk in _CHUNK.findall(text))
    return {chunk for chunk in chunks if "@" in chunk or "." in chunk or "_" in chunk or _DIGITS.search(chunk)}


def bare_link(link: str) -> str:
    return link.removeprefix("https://").removeprefix("http://").removeprefix("www.").rstrip("/")


def _spelling(leaf: Any) -> str:
    if isinstance(leaf, float) and leaf.is_integer() and abs(leaf) < 1e15:
        return str(int(leaf))
    return str(leaf)[:_LONGEST].strip()


def _is_reference(key: tuple[str, ...]) -> bool:
    return bool(key) and (key[-1] in _ID_KEYS or (key[-1] in ("number", "no") and len(key) > 1))


def _shape(key: tuple[str, ...], text: str) -> Shape:
    last = key[-1] if key else ""
    is_id = _is_reference(key)
    if _NUMBER.fullmatch(text) or (last in _AMOUNT_KEYS and as_number(text) is not None):
        if not is_id and _AMOUNT_KEYS.intersection(key[-2:]) and not (key[0] == "total" and len(key) > 1):
            return Shape.AMOUNT
        return Shape.IDENTIFIER if is_id else Shape.NUMBER
    if _DATE.fullmatch(text):
        return Shape.DATE
    if " " not in text and len(text) <= 300 and _LINK.match(text):
        return Shape.LINK
    if last in _PROSE_KEYS or last in _PLACE_KEYS or len(text) > 80 or "\n" in text:
        return Shape.PROSE
    if " " not in text and (is_id or "@" in text[1:] or (len(text) > 4 and _DIGITS.search(text))):
        return Shape.IDENTIFIER
    return Shape.NAME


def _addresses(prose: str) -> list[tuple[str, Shape]]:
    chunks = dict.fromkeys(chunk.rstrip(".:?") for chunk in _CHUNK.findall(prose) if "." in chunk)
    return [(chunk, Shape.LINK) for chunk in chunks if _LINK.match(chunk)][:4]


def _schema_at(schema: Any, path: Path) -> dict[str, Any]:
    for part in path:
        inner = schema.get("items" if isinstance(part, int) else "properties")
        schema = inner.get(part) if isinstance(part, str) and isinstance(inner, dict) else inner
        if not isinstance(schema, dict):
            return {}
    found: dict[str, Any] = schema
    return found
