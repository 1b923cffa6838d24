"""Where secrets stand in a text or a field. It looks further than the privacy check, whose finds stop calls."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from judge.core.secrets import clues
from judge.core.secrets.detect import SECRET_LABEL, looks_secret, private_keys
from judge.core.secrets.secret_forms import encoded_keys, secrets_in

MARK = re.compile(r"\[secret:[0-9a-f]{6}\]")

_SECRET_NAME = re.compile(rf"(?i)(?:{SECRET_LABEL}|^--token|(?<![a-z])pass|authorization|cookie|credential)s?$")
_PASSWORD_NAME = re.compile(r"(?i)(?:pass(?:word|wd|phrase|code)s?|密码|口令)$")
# These say nothing of their own, so the name of what holds them counts.
_PLAIN_KEYS = ("new", "old", "current")
_JSON_FIELD = re.compile(r'"([\w -]{2,60})": ?"((?:[^"\\]|\\.){4,500}+)"')
_REST_OF_TOKEN = re.compile(r"[\w+/=-]+")
_SHORTEST_PASSWORD, _SHORTEST_KEY = 4, 12
# Anything longer under the name "password" is prose, which a reviewer must be able to read.
_MOST_WORDS = 5


@lru_cache(maxsize=1024)
def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_secret_name(name: str) -> bool:
    return len(name) <= 60 and _is_secret_name(name)


def places(name: str, text: str) -> Iterator[tuple[int, int]]:
    """In order and apart. `name` is that of the field that holds the text."""
    spans = [(0, len(text))] if _fills_secret_field(name, text) else []
    if len(text) >= 2 * _SHORTEST_PASSWORD and clues.ANY_SECRET.is_in(text):
        spans += _within(text)
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= reached and not MARK.search(text, max(0, start - len("[secret:")), end + 1):
            reached = end
            yield start, end


def _within(text: str) -> Iterator[tuple[int, int]]:
    for key in private_keys(text):
        yield key.start, key.end
    for clue, finders in ((clues.SECRET, (secrets_in, _json_fields)), (clues.ENCODED_TEXT, (encoded_keys,))):
        for offset, stretch in clue.stretches(text):
            for find in finders:
                for start, end in find(stretch):
                    rest = _REST_OF_TOKEN.match(text, offset + end) if end == len(stretch) else None
                    yield offset + start, rest.end() if rest else offset + end


def _json_fields(text: str) -> Iterator[tuple[int, int]]:
    for match in _JSON_FIELD.finditer(text):
        if _fills_secret_field(match[1], match[2]):
            yield match.span(2)


def _fills_secret_field(name: str, text: str) -> bool:
    if not is_secret_name(name) or len(text.split(maxsplit=_MOST_WORDS)) > _MOST_WORDS:
        return False
    return len(text) >= _SHORTEST_PASSWORD if _PASSWORD_NAME.search(name) else looks_secret(text, _SHORTEST_KEY)


def named_parts(value: dict[str, Any] | list[Any], name: str) -> Iterator[tuple[Any, str, Any]]:
    """Each key or index, the name that says what its value is, and the value."""
    if isinstance(value, list):
        for index, inner in enumerate(value):
            flag = value[index - 1] if index else None
            yield index, flag if isinstance(flag, str) and flag[:2] == "--" and is_secret_name(flag) else name, inner
        return
    label = value.get("name", value.get("key"))
    for key, inner in value.items():
        if key == "value" and isinstance(label, str):
            yield key, label, inner
        else:
            is_plain = key in _PLAIN_KEYS or (key == "key" and "value" not in value)
            yield key, name if key == "value" or (is_plain and is_secret_name(name)) else key, inner
