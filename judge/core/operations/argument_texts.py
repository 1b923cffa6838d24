"""A call's texts under the names that hold them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from judge.core.parsing.objects import objects
from judge.core.parsing.strict_json import unwrap

# Tools that relay to other tools carry the inner arguments as JSON text.
_RELAYING = frozenset(["arguments", "params", "parameters", "input"])


def members(value: Any, wanted: Callable[[str], object] | None = None) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Every key at any depth, or every wanted one, with its value and the object that holds it."""
    pending = [value]
    unwanted: set[str] = set()
    for outer in pending:
        for _, node, _ in objects(outer):
            for key, child in () if unwanted.issuperset(node) else node.items():
                inner = unwrap(child) if key in _RELAYING else child
                if wanted is None or wanted(key):
                    yield key, inner, node
                elif key not in _RELAYING:
                    unwanted.add(key)
                if inner is not child:
                    pending.append(inner)


def strings(value: Any) -> list[str]:
    found = value if isinstance(value, list) else [value]
    return [item for item in found if isinstance(item, str) and item.strip()]


def is_listed(key: str, names: Sequence[str]) -> bool:
    """Whether the policy names this argument, plainly or as the end of a dotted path."""
    return any(key in (name, name.rpartition(".")[2]) for name in names)
