"""JSON that two readers cannot read differently: no duplicate keys, no NaN, and a bounded depth."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing.text import clip, encodable

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 100
_MOST_DIGITS = 4000  # Python refuses to read an integer much longer
# The spelling that is stored, and that the clues to secrets are written for.
compact = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode
_sorted_json = json.JSONEncoder(check_circular=False, sort_keys=True, separators=(",", ":")).encode

Path = tuple[str | int, ...]


class _Repeating(dict[str, Any]):
    """An object with a duplicate key. It keeps every pair, so that it can be written out as it came."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs

    def repeated(self) -> str:
        seen: set[str] = set()
        for key, _ in self.pairs:
            if key in seen:
                return key
            seen.add(key)
        raise AssertionError("no key repeats")


class _Reader:
    def __init__(self) -> None:
        self.flawed = False

    def mapping(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        value = dict(pairs)
        if len(value) == len(pairs):
            return value
        self.flawed = True
        return _Repeating(pairs)

    def number(self, text: str) -> float:
        value = float(text)
        self.flawed |= not math.isfinite(value)
        return value

    def integer(self, text: str) -> int | float:
        return int(text) if len(text) <= _MOST_DIGITS else self.number(text)

    def read(self, text: str) -> Any:
        numbers: dict[str, Any] = {"parse_int": self.integer, "parse_float": self.number, "parse_constant": self.number}
        try:
            value = json.loads(text, object_pairs_hook=self.mapping, **numbers)
        except RecursionError:
            raise _too_deep() from None
        except json.JSONDecodeError as error:
            raise broken(error) from None
        if text.count("{") + text.count("[") > MAX_DEPTH:
            _check_depth(value)
        return value


def broken(error: json.JSONDecodeError) -> BadInput:
    place = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
    return BadInput(f"Broken JSON at {place}: {error.msg.removesuffix(' at')}.", code="broken_json")


def _too_deep() -> BadInput:
    return BadInput(f"The JSON is nested more than {MAX_DEPTH} deep.", code="too_deep")


def _check_depth(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in _children(node) if isinstance(child, (dict, list))]
        if not level:
            return
    raise _too_deep()


def _children(node: dict[str, Any] | list[Any]) -> Any:
    if isinstance(node, _Repeating):
        return [child for _, child in node.pairs]
    return node.values() if isinstance(node, dict) else node


def _flaws(value: Any, path: Path = ()) -> Iterator[str]:
    where = f"{dotted(path)}: " if path else ""
    if isinstance(value, _Repeating):
        yield f"{where}the key {clip(value.repeated())!r} appears twice."
    elif isinstance(value, float) and not math.isfinite(value):
        yield f"{where}{json.dumps(value)} is not a JSON number, or the number is too large."
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flaws(child, (*path, key))


def _as_sent(value: Any) -> str:
    if isinstance(value, dict):
        pairs = value.pairs if isinstance(value, _Repeating) else value.items()
        return "{" + ", ".join(f"{json.dumps(key)}: {_as_sent(child)}" for key, child in pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_sent, value)) + "]"
    return json.dumps(value)


def loads(text: str, *, spare: tuple[str, ...] = ()) -> Any:
    """Read JSON, or raise BadInput.

    A flawed object under one of the top-level keys in `spare` is returned as its text instead of being refused.
    """
    reader = _Reader()
    value = reader.read(text)
    if reader.flawed:
        for key in spare if isinstance(value, dict) else ():
            if isinstance(value.get(key), dict) and any(_flaws(value[key])):
                value[key] = _as_sent(value[key])
        for flaw in _flaws(value):
            raise BadInput(flaw, code="broken_json")
    return value


def unwrap(value: Any) -> Any:
    """The object or array that a string holds, since tools often return JSON as text. Anything else is unchanged."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return loads(value)
        except BadInput:
            return value
    return value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def canonical(value: Any) -> str:
    """One spelling for equal values: key order, white space and 5 against 5.0 make no difference."""
    return _sorted_json(_whole_numbers(value))


def _whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole_numbers(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(child) for child in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def for_native_code(value: Any, integer: Callable[[int], int | float] = int) -> Any:
    """The value without lone surrogates, which libraries written in Rust or C refuse. `integer` maps each integer."""
    if isinstance(value, dict):
        return {encodable(key): for_native_code(child, integer) for key, child in value.items()}
    if isinstance(value, list):
        return [for_native_code(child, integer) for child in value]
    if type(value) is int:
        return integer(value)
    return encodable(value) if isinstance(value, str) else value


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every string, number, boolean and null inside a value, with the way to it."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from leaves(child, (*path, key))
    elif isinstance(value, list):
        for index, child in enumerate(value):
            yield from leaves(child, (*path, index))
    else:
        yield path, value


def dotted(path: Path) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{clip(part, 60)}" for part in path)
    return "".join(parts).removeprefix(".")
