"""Telling a JSON Schema that is surely cheap from one that might not be."""

import json
import math
import re
from typing import Any

from judge.core.memo import remembered

_LONGEST = 64_000
_MOST_PATTERNS, _MOST_REPEATS = 50, 4
# Lookarounds and backreferences take a regex out of linear time. The keywords make a schema's cost depend on its use.
_UNBOUNDED = re.compile(r'\(\?<?[=!]|\\\\[1-9k]|"(?:\$dynamicRef|\$recursiveRef|unevaluated\w+)"')
_LONG_REPEAT = re.compile(r"\{\d*,?\d\d+,?\}")


@remembered(growth=1)
def weight(schema: str) -> float:
    """An upper bound on the steps per byte of value: the schema's nodes with every reference written out."""
    crowded = schema.count('"pattern') > _MOST_PATTERNS or len(_LONG_REPEAT.findall(schema)) > _MOST_REPEATS
    # An inner $id changes what a reference means.
    if crowded or _UNBOUNDED.search(schema) or ('"$ref"' in schema and re.search(r'"\$?id": "', schema)):
        return math.inf
    root = json.loads(schema)
    try:
        return _nodes(root, root, {})
    except (LookupError, TypeError, RecursionError):
        return math.inf


def is_cheap(schema: str, value_size: int) -> bool:
    return len(schema) <= _LONGEST and weight(schema) * max(100, value_size) <= 20_000_000


def _nodes(node: Any, root: Any, known: dict[str, float]) -> float:
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    total = 1.0 + sum(_nodes(child, root, known) for child in children)
    reference = node.get("$ref") if isinstance(node, dict) else None
    if not isinstance(reference, str):
        return total
    if reference not in known:
        known[reference] = math.inf  # which stays the answer for a reference that leads back to itself
        if re.fullmatch(r"#(/[\w$.-]+)+", reference):
            target = root
            for key in reference.split("/")[1:]:
                target = target[key]
            known[reference] = _nodes(target, root, known)
    return total + known[reference]
