"""JSON Merge Patch (RFC 7396), the form in which a reviewer's edit reaches the agent."""

from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing.strict_json import Path, canonical, dotted


def apply_patch(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = apply_patch(merged.get(key), value)
    return merged


def make_patch(before: dict[str, Any], after: dict[str, Any], path: Path = ()) -> dict[str, Any]:
    patch: dict[str, Any] = dict.fromkeys(key for key in before if key not in after)
    for key, value in after.items():
        if key in before and canonical(before[key]) == canonical(value):
            continue
        if value is None:
            raise BadInput(f"{dotted((*path, key))}: an edit cannot set null. Remove the argument instead.")
        old = before.get(key)
        patch[key] = (
            make_patch(old if isinstance(old, dict) else {}, value, (*path, key)) if isinstance(value, dict) else value
        )
    return patch
