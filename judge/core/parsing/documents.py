"""YAML, read so that every value keeps its line, and refused when it is too large to be meant."""

from dataclasses import dataclass, field
from typing import Any

import yaml

from judge.core.errors import BadInput
from judge.core.parsing.strict_json import MAX_DEPTH, Path, dotted
from judge.core.parsing.text import clip

TAG = "tag:yaml.org,2002:"
# Both count what an alias stands for, each time that it is used.
_MOST_ENTRIES = 500_000
_MOST_CHARACTERS = 20_000_000


@dataclass
class Document:
    value: Any
    lines: dict[Path, int] = field(default_factory=dict)

    def line_of(self, path: Path) -> int:
        """The line of the value, or of the nearest one around it."""
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)


class Loader(yaml.SafeLoader):
    """As YAML 1.2 has it, and PyYAML has not, a question mark may stand in text inside [ ] or { }."""

    _in_plain_text = False

    def scan_plain(self) -> Any:
        self._in_plain_text = True
        token = super().scan_plain()
        self._in_plain_text = False
        return token

    def peek(self, index: int = 0) -> str:
        character: str = super().peek(index)
        return "x" if character == "?" and self._in_plain_text else character


def read_yaml(text: str, loader: type[Loader] = Loader, *, most_entries: int = _MOST_ENTRIES) -> Document:
    """`loader` decides which unquoted words are numbers, dates and so on. Keys are always text."""
    try:
        reader = loader(text)
        root = reader.get_single_node()
        if root is None:
            return Document(None)
        index = _Index(reader, most_entries)
        index.add(root, ())
        return Document(reader.construct_document(root), index.lines)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is only noticed further down, so its opening is the line to show.
        unclosed = error.context and ("flow" in error.context or "scanning" in error.context)
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        line = mark.line + 1 if mark else 1
        problem = ", ".join(filter(None, [error.context, error.problem]))
    except yaml.reader.ReaderError as error:
        line, problem = text.count("\n", 0, error.position) + 1, error.reason
    except RecursionError:
        line, problem = 1, "it is nested too deep"
    source = clip(text.split("\n")[line - 1], 60)
    raise BadInput(f"line {line}: not valid YAML near {source!r}: {clip(problem, 200)}.")


class _Index:
    """Notes the line of every key, and catches what the loader would let slip: repeated keys and alias bombs."""

    def __init__(self, reader: Loader, most_entries: int) -> None:
        self.lines: dict[Path, int] = {}
        self._reader = reader
        self._entries_left, self._characters_left = most_entries, _MOST_CHARACTERS

    def add(self, node: yaml.Node, path: Path) -> None:
        self.lines.setdefault(path, node.start_mark.line + 1)
        self._entries_left -= 1
        if self._entries_left < 0 or self._characters_left < 0:
            raise self._refusal(path[:1], "there are too many entries, or too much text.")
        if len(path) > MAX_DEPTH:
            raise self._refusal((), f"it is nested too deep: more than {MAX_DEPTH} levels.")
        if isinstance(node, yaml.SequenceNode):
            for position, child in enumerate(node.value):
                self.add(child, (*path, position))
        elif isinstance(node, yaml.MappingNode):
            self._add_mapping(node, path)
        else:
            self._add_scalar(node, path)

    def _add_mapping(self, node: yaml.MappingNode, path: Path) -> None:
        names = set()
        for key, child in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            self.lines[*path, name] = key.start_mark.line + 1
            self._characters_left -= len(name)
            if name in names:
                raise self._refusal((*path, name), "this key appears twice.")
            if key.tag != f"{TAG}merge":
                names.add(name)
                key.tag = f"{TAG}str"
            self.add(child, (*path, name))

    def _add_scalar(self, node: yaml.Node, path: Path) -> None:
        self._characters_left -= len(node.value)
        try:
            self._reader.construct_object(node)
        except (ValueError, LookupError, AttributeError):
            raise self._refusal(path, "this value cannot be read. Put it in quotes.") from None

    def _refusal(self, path: Path, problem: str) -> BadInput:
        return BadInput(f"line {self.lines[path]}: {dotted(path) or 'the file'}: {problem}")
