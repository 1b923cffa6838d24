"""A reviewer's edit, a JSON Merge Patch, applied to Python values without losing their types."""

from collections.abc import Mapping
from typing import Any

from holdshort_client.values.encoding import fields_of, jsonable
from holdshort_client.values.reviving import revived


def patched(original: Any, patch: Any) -> Any:
    """Raises ValueError, TypeError or ArithmeticError when an edited value does not fit the original's type."""
    if not isinstance(patch, dict):
        return _as_type_of(original, patch)
    fields = fields_of(original)
    merged: dict[Any, Any] = dict(original) if isinstance(original, Mapping) else fields or {}
    own_keys = {str(jsonable(key)): key for key in merged}
    for name, value in patch.items():
        key = own_keys.get(name, name)
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = patched(merged.get(key), value)
    return merged if fields is None else revived(merged, type(original))


def _as_type_of(original: Any, value: Any) -> Any:
    kind = type(original)
    if kind in (list, tuple, set, frozenset) and isinstance(value, list):
        return kind(_item(list(original), item) for item in value)
    return revived(value, kind)


def _item(originals: list[Any], value: Any) -> Any:
    """A patch replaces a list whole, so its items are matched to the old ones again."""
    for original in originals:
        if jsonable(original) == value:
            return original
    if not originals or value is None:
        return value
    if isinstance(value, dict):
        model = originals[0]
        old = model if isinstance(model, Mapping) else fields_of(model) or {}
        if jsonable(model) == model:
            return value
        return patched(model, {**dict.fromkeys(map(str, old)), **value})
    return _as_type_of(originals[0], value)
