"""Reading typed fields from a JSON object, with errors that name the field."""

from collections.abc import Collection
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing.text import clip, suggestion

MAX_NAME = 200

_TYPE_NAMES = {
    dict: "an object",
    list: "an array",
    str: "a string",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    type(None): "null",
}


def expect(value: Any, field: str, *types: type) -> Any:
    if type(value) not in types:
        wanted = " or ".join(dict.fromkeys(_TYPE_NAMES[kind] for kind in types))
        if int in types and float not in types:
            wanted = wanted.replace("a number", "a whole number")
        raise BadInput(f"{field}: expected {wanted}, got {_TYPE_NAMES.get(type(value), 'something else')}.")
    return value


def optional(body: dict[str, Any], key: str, *types: type, within: str = "") -> Any:
    """The field's value, or None when it is missing or null."""
    value = body.get(key)
    return None if value is None else expect(value, f"{within}.{key}" if within else key, *types)


def name(body: dict[str, Any], key: str) -> str:
    value: str = optional(body, key, str) or ""
    if len(value) > MAX_NAME:
        raise BadInput(f"{key}: at most {MAX_NAME} characters, got {len(value)}.")
    return value


def choice(value: Any, field: str, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        got = "nothing" if value is None else clip(repr(value))
        raise BadInput(f"{field}: expected one of {', '.join(allowed)}; got {got}.")
    return value


def number(body: dict[str, Any], key: str, *, most: float, within: str = "") -> float:
    value = optional(body, key, int, float, within=within) or 0
    if not 0 <= value <= most:
        raise BadInput(f"{within}{'.' if within else ''}{key}: expected a number from 0 to {most:g}.")
    return float(value)


def only(body: dict[str, Any], known: Collection[str], *, within: str = "") -> None:
    for key in body:
        if key not in known:
            field = f"{within}.{clip(key)}" if within else clip(key)
            raise BadInput(f"{field}: unknown field.{suggestion(key, known)}", code="unknown_field")
