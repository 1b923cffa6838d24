"""The objects inside a JSON value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from judge.core.parsing.strict_json import Path

_MOST_SIBLINGS = 500
_SCALARS = frozenset([str, int, float, bool, type(None)])


class Listed(NamedTuple):
    """An object, with the key that it sits under and the list that holds it."""

    key: str
    record: dict[str, Any]
    among: list[Any]

    @property
    def siblings(self) -> list[dict[str, Any]]:
        return [each for each in self.among[:_MOST_SIBLINGS] if isinstance(each, dict) and each is not self.record]


def objects(value: Any, key: str = "") -> Iterator[Listed]:
    """At any depth, outermost first."""
    pending: list[tuple[str, Any, list[Any]]] = [(key, value, [])]
    for name, node, among in pending:
        if isinstance(node, dict):
            yield Listed(name, node, among)
            for inner, child in node.items():
                if isinstance(child, (dict, list)):
                    pending.append((inner, child, []))
        elif isinstance(node, list) and not holds_only_scalars(node):
            pending += [(name, child, node) for child in node if isinstance(child, (dict, list))]


def holds_only_scalars(values: Iterable[Any]) -> bool:
    """Ten times faster than asking each in turn."""
    return _SCALARS.issuperset(map(type, values))


def columns(value: Any) -> dict[Path, list[Any]]:
    """The scalars inside a value by their paths, with 0 for every position. Far faster than `leaves` for many."""
    found: dict[Path, list[Any]] = {}
    pending: list[tuple[Path, list[Any]]] = [((), [value])]
    for path, values in pending:
        if holds_only_scalars(values):
            found[path] = values
            continue
        inner: defaultdict[str | int, list[Any]] = defaultdict(list)
        for each in values:
            if isinstance(each, dict):
                for key, child in each.items():
                    inner[key].append(child)
            elif isinstance(each, list):
                inner[0] += each
            else:
                found.setdefault(path, []).append(each)
        pending += [((*path, key), children) for key, children in inner.items() if children]
    return found
