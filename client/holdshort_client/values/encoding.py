"""Python values as JSON."""

import binascii
import datetime
import enum
import math
import numbers
import os
from collections import deque
from collections.abc import Collection, Mapping, Set
from typing import Any

_DEEPEST = 80  # the server reads 100 levels


def jsonable(value: Any, _within: tuple[int, ...] = ()) -> Any:
    """A copy that `json.dumps` accepts. Decimals become text, so that no digit is lost."""
    if isinstance(value, enum.Enum):
        return jsonable(value.value, _within)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if id(value) in _within:
        return "<circular>"
    if len(_within) > _DEEPEST:
        return repr(value)
    within = (*_within, id(value))
    if isinstance(value, Mapping):
        return {str(jsonable(key)): jsonable(item, within) for key, item in value.items()}
    if isinstance(value, list | tuple | deque):
        return [jsonable(item, within) for item in value]
    if isinstance(value, Set):
        return sorted((jsonable(item, within) for item in value), key=str)
    return jsonable(_simpler(value), within)


def names(given: Collection[str]) -> tuple[str, ...]:
    """One name on its own is that name, and not its letters."""
    return (given,) if isinstance(given, str) else tuple(given)


def fields_of(value: Any) -> dict[str, Any] | None:
    """The fields of a dataclass or a Pydantic model."""
    if isinstance(value, type):
        return None
    if hasattr(type(value), "__dataclass_fields__"):
        import dataclasses

        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    dumped = value.model_dump() if hasattr(type(value), "model_dump") else None
    return dumped if isinstance(dumped, dict) else None


def _simpler(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, bytes | bytearray | memoryview):
        return _bytes_as_text(bytes(value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if (fields := fields_of(value)) is not None:
        return fields
    if hasattr(type(value), "model_dump"):
        return value.model_dump()
    if hasattr(type(value), "tolist"):  # NumPy
        return value.tolist()
    kind: Any = type(value)
    if isinstance(value, numbers.Number) or kind.__str__ is not object.__str__:
        return str(value)
    # The default repr holds an address, which would make each retry look like another call.
    return f"<{kind.__name__}>" if kind.__repr__ is object.__repr__ else repr(value)


def _bytes_as_text(data: bytes) -> str:
    """Text stays readable, so that the checks can see a command or a secret in it."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return "base64:" + binascii.b2a_base64(data, newline=False).decode()
