"""A call's texts under the names that hold them."""

from collections.abc import Iterator, Sequence
from typing import Any

from judge.core.parsing.objects import objects
from judge.core.parsing.strict_json import unwrap


def members(value: Any) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Every key at any depth, with its value and the object that holds it."""
    pending = [value]
    for outer in pending:
        for _, node, _ in objects(outer):
            for key, child in node.items():
                # Tools that relay to other tools carry the inner arguments as JSON text.
                inner = unwrap(child) if key in ("arguments", "params", "parameters", "input") else child
                yield key, inner, node
                if isinstance(child, str) and isinstance(inner, dict | list):
                    pending.append(inner)


def strings(value: Any) -> list[str]:
    found = value if isinstance(value, list) else [value]
    return [item for item in found if isinstance(item, str) and item.strip()]


def is_listed(key: str, names: Sequence[str]) -> bool:
    """Whether the policy names this argument, plainly or as the end of a dotted path."""
    return any(key in (name, name.rpartition(".")[2]) for name in names)
