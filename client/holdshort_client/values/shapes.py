"""The types that JSON loses, kept in a pending handle so that a resumed tool gets what its caller passed."""

import datetime
import decimal
import math
import pathlib
import uuid
from collections.abc import Mapping
from typing import Any

from holdshort_client.values.encoding import jsonable
from holdshort_client.values.reviving import revived

# A type's name and the shapes of its items, or None where JSON loses nothing.
Shape = list[Any] | None

_DEEPEST = 20
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_TIMES = (datetime.date, datetime.datetime, datetime.time, datetime.timedelta)
_SIMPLE = {
    kind.__name__: kind for kind in (*_TIMES, decimal.Decimal, uuid.UUID, bytes, bytearray, type(pathlib.Path()))
}


def shape_of(value: Any, _within: tuple[int, ...] = ()) -> Shape:
    kind, within = type(value), (*_within, id(value))
    if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
        return None
    if id(value) in _within or len(_within) > _DEEPEST:
        return [f"deeply nested {kind.__name__}", None]
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            return ["dict with keys that are not text", None]
        members = {key: shape for key, item in value.items() if (shape := shape_of(item, within))}
        return ["dict", members] if members else None
    if kind in _COLLECTIONS.values():
        items = [shape_of(item, within) for item in _in_sent_order(value)]
        return [kind.__name__, items] if any(items) or kind is not list else None
    return [kind.__name__, None]


def reshaped(value: Any, shape: Shape) -> Any:
    """Raises TypeError where the type cannot be given back."""
    if shape is None or shape_of(value) == shape:
        return value
    name, inner = shape
    if name == "dict" and isinstance(value, dict):
        return {key: reshaped(item, inner.get(key)) for key, item in value.items()}
    if name in _COLLECTIONS and type(value) in _COLLECTIONS.values():
        return _COLLECTIONS[name](reshaped(*pair) for pair in zip(_in_sent_order(value), inner, strict=True))
    if name in _SIMPLE:
        return revived(jsonable(value), _SIMPLE[name])
    raise TypeError(f"the handle cannot carry its {name}")


def _in_sent_order(items: Any) -> Any:
    return sorted(items, key=lambda item: str(jsonable(item))) if isinstance(items, set | frozenset) else items
