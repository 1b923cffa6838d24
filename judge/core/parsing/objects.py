"""The objects inside a JSON value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

_MOST_SIBLINGS = 500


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
        if isinstance(node, list):
            pending += [(name, child, node) for child in node if isinstance(child, (dict, list))]
        elif isinstance(node, dict):
            yield Listed(name, node, among)
            pending += [(inner, child, []) for inner, child in node.items() if isinstance(child, (dict, list))]
