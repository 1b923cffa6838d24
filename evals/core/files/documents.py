"""YAML and JSON, read so that every value keeps its line."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from judge.core.errors import BadInput
from judge.core.parsing import strict_json
from judge.core.parsing.json_records import read_records
from judge.core.parsing.strict_json import Path
from judge.core.parsing.text import clip, decode, unix_lines

_MOST_NODES = 500_000
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


@dataclass
class Document:
    value: Any
    lines: dict[Path, int] = field(default_factory=dict)

    def line_of(self, path: Path) -> int:
        known = (path[:length] for length in range(len(path), -1, -1) if path[:length] in self.lines)
        return self.lines.get(next(known, ()), 1)

    def as_suite(self) -> "Document":
        """A bare list of cases, or one bare case, is a suite with no settings."""
        if isinstance(self.value, dict) and "user_input" not in self.value:
            return self
        is_list = isinstance(self.value, list)
        if not is_list and not isinstance(self.value, dict | None):
            raise BadInput("line 1: cases: expected a list of cases, or settings with `cases`.")
        within: Path = ("cases",) if is_list else ("cases", 0)
        cases = self.value if is_list else [self.value] if self.value else []
        return Document({"cases": cases}, {(*within, *path): line for path, line in self.lines.items()})


def read_yaml(data: bytes) -> Document:
    return _parsed(unix_lines(decode(data)))


def read_json(data: bytes) -> Document:
    text = unix_lines(decode(data))
    try:
        document = Document(strict_json.loads(text))
    except BadInput as error:
        if error.code == "broken_json" and "Extra data" in str(error):
            return read_json_lines(data)
        if "appears twice" in str(error):
            _parsed(text.replace("\t", " "))  # which says the same, with the line
        raise BadInput(str(error) if " line " in str(error) else f"line 1: {error}") from None
    with suppress(BadInput):  # JSON is nearly always YAML too, whose parser knows lines
        document.lines = _parsed(text.replace("\t", " ")).lines
    return document


def read_json_lines(data: bytes) -> Document:
    document = Document([])
    for index, record in enumerate(read_records(data)):
        document.lines[index,] = record.line
        try:
            document.value.append(record.load())
        except BadInput as error:
            raise BadInput(f"line {record.line}: {error}", code=error.code) from None
    return document


def _parsed(text: str) -> Document:
    lines: dict[Path, int] = {}
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        return Document(root and _value(root, (), lines), lines)
    except yaml.MarkedYAMLError as error:
        is_unclosed = "flow" in (error.context or "") or "scanning" in (error.context or "")
        mark = error.context_mark if is_unclosed else error.problem_mark
        raise BadInput(f"line {mark.line + 1 if mark else 1}: not valid YAML: {error.problem}.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BadInput(f"line {line}: not valid YAML: {error.reason}.") from None


def _value(node: yaml.Node, path: Path, lines: dict[Path, int]) -> Any:
    line = lines.setdefault(path, node.start_mark.line + 1)
    if len(lines) > _MOST_NODES or len(path) > strict_json.MAX_DEPTH:
        raise BadInput(f"line {line}: the file is too large or nested too deep.")
    if isinstance(node, yaml.SequenceNode):
        return [_value(child, (*path, index), lines) for index, child in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, path, lines)
    # YAML's own guesses would turn no, 02134, 12:30 and 2026-01-05 into things that nobody meant.
    if getattr(node, "style", None):
        return node.value
    return (
        strict_json.loads(node.value) if _NUMBER.fullmatch(node.value) else _WORDS.get(node.value.lower(), node.value)
    )


def _mapping(node: yaml.MappingNode, path: Path, lines: dict[Path, int]) -> dict[str, Any]:
    own: dict[str, Any] = {}
    for key, child in node.value:
        name = key.value if isinstance(key, yaml.ScalarNode) else "?"
        if name in own:
            raise BadInput(f"line {key.start_mark.line + 1}: {clip(name)}: this key appears twice.")
        lines[*path, name] = key.start_mark.line + 1
        own[name] = _value(child, (*path, name), lines)
    merged = own.pop("<<", [])
    for parent in merged if isinstance(merged, list) else [merged]:
        if not isinstance(parent, dict):
            raise BadInput(f"line {lines[*path, '<<']}: <<: only keys with values can be merged.")
        own = {**parent, **own}
    return own
