"""JSON values back as the Python types that they stood for."""

import base64
import dataclasses
import datetime
import enum
import os
import types
import typing
from typing import Any

_COLLECTIONS = (list, tuple, set, frozenset)


def revived(value: Any, kind: Any) -> Any:
    """A value that has its type already, or whose type is unknown, is left as it is."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if type(value) not in (str, int, float, list, dict):
        return value
    if origin in (typing.Union, types.UnionType):
        options = [option for option in inner if option is not type(None)]
        return revived(value, options[0]) if len(options) == 1 else value
    if (origin or kind) in _COLLECTIONS and isinstance(value, list):
        is_record = origin is tuple and len(inner) == len(value) and ... not in inner
        kinds = inner if is_record else [inner[0] if inner else None] * len(value)
        return (origin or kind)(map(revived, value, kinds))
    if origin is dict and isinstance(value, dict) and inner:
        return {key: revived(item, inner[1]) for key, item in value.items()}
    return _instance(value, kind) if origin is None and isinstance(kind, type) else value


def _instance(value: Any, kind: Any) -> Any:
    if issubclass(kind, enum.Enum | os.PathLike):
        return kind(value)
    if issubclass(kind, datetime.date | datetime.time):
        return kind.fromisoformat(str(value).replace("Z", "+00:00"))
    if issubclass(kind, datetime.timedelta):
        return kind(seconds=value)
    if issubclass(kind, bytes | bytearray):
        text = str(value)
        return kind(base64.b64decode(text[7:]) if text.startswith("base64:") else text.encode())
    if kind.__name__ in ("Decimal", "Fraction", "UUID"):  # by name, to spare the imports
        return kind(str(value))
    if hasattr(kind, "model_validate"):
        return _model(value, kind)
    if dataclasses.is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        hints = typing.get_type_hints(kind)
        derived = {each.name for each in dataclasses.fields(kind) if not each.init}
        return kind(**{name: revived(item, hints.get(name)) for name, item in value.items() if name not in derived})
    return value


def _model(value: Any, kind: Any) -> Any:
    if isinstance(value, dict):
        aliases = {name: each.alias or name for name, each in kind.model_fields.items()}
        value = {aliases.get(name, name): item for name, item in value.items()}
    return kind.model_validate(value)
