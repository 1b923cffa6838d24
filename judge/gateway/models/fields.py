"""Columns that keep whatever an agent sends. PostgreSQL refuses NUL, and no database takes a lone surrogate."""

import json
import re
from typing import TYPE_CHECKING, Any

from django.db import models

from judge.core.parsing.strict_json import compact

if TYPE_CHECKING:
    _Text = models.TextField[Any, Any]
else:
    _Text = models.TextField

# U+FDD0 is a noncharacter, which Unicode sets aside for this kind of internal use.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff\ufdd0]")
_ESCAPE = re.compile("\ufdd0([0-9a-f]{4})")


def to_storable(text: str) -> str:
    if text.isascii() and "\x00" not in text:
        return text
    return _UNSTORABLE.sub(lambda match: f"\ufdd0{ord(match[0]):04x}", text)


def from_storable(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


class AnyText(_Text):
    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else to_storable(str(value))

    def from_db_value(self, value: str | None, *context: object) -> str | None:
        return value and from_storable(value)


class Written(str):
    """A value for an AnyJson column that is JSON text already."""

    @classmethod
    def of(cls, value: Any) -> "Written":
        return value if isinstance(value, cls) else cls(compact(value))


def json_text(value: Any) -> str:
    return str(value) if isinstance(value, Written) else compact(value)


class AnyJson(_Text):
    """JSON kept as ASCII text. Unlike jsonb, it also keeps the order of keys and the spelling of large numbers."""

    # How django-stubs learns a field's types.
    _pyi_private_set_type: Any
    _pyi_private_get_type: Any
    _pyi_lookup_exact_type: Any

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json_text(value)

    def from_db_value(self, value: str | None, *context: object) -> Any:
        return value and json.loads(value)

    def to_python(self, value: Any) -> Any:
        return value
