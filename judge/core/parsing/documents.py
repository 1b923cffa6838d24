"""YAML, read so that every value keeps its line, and refused when it is too large to be meant."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from judge.core.errors import BadInput
from judge.core.parsing.strict_json import MAX_DEPTH, Path, dotted
from judge.core.parsing.text import clip

TAG = "tag:yaml.org,2002:"
# Both count what an alias stands for, each time that it is used.
MOST_ENTRIES = 500_000
MOST_CHARACTERS = 20_000_000
_LONGEST_NUMBER = 1000
# From this length on, PyYAML's own parser would take seconds.
_LONG_TEXT = 250_000
_ESCAPED_SURROGATE = re.compile(r"\\(?:u|U0000)[dD][89a-fA-F]")
_TOO_DEEP = f"it is nested too deep: more than {MAX_DEPTH} levels."


@dataclass
class Document:
    value: Any
    lines: dict[Path, int] = field(default_factory=dict)

    def line_of(self, path: Path) -> int:
        """The line of the value, or of the nearest one around it."""
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)


def too_many_entries(most: int) -> str:
    return f"there are too many entries: the limit is {most:,}, with each use of an alias counted in full."


def too_much_text() -> str:
    return f"there is too much text: the limit is {MOST_CHARACTERS:,} characters, with each alias counted in full."


class Loader(yaml.SafeLoader):
    """Stops at the first entry too many or too deep, so that a refusal does not wait for the rest of the text.

    As YAML 1.2 has it, and PyYAML has not, a question mark may stand in text inside [ ] or { }.
    """

    # libyaml is many times faster. It refuses a few odd spellings, which a stored document may have.
    MAY_USE_LIBYAML = False

    def __init__(self, text: str, most_entries: int = MOST_ENTRIES) -> None:
        super().__init__(text)
        self._most_entries, self._entries, self._depth, self._in_plain_text = most_entries, 0, 0, False
        is_long = self.MAY_USE_LIBYAML and len(text) > _LONG_TEXT
        if is_long and yaml.__with_libyaml__ and not _ESCAPED_SURROGATE.search(text):
            parser = yaml.CBaseLoader(text)
            vars(self).update(check_event=parser.check_event, peek_event=parser.peek_event, get_event=parser.get_event)

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_key = index is None and parent is not None
        self._entries += not is_key
        if self._entries > self._most_entries or self._depth > MAX_DEPTH:
            problem = _TOO_DEEP if self._depth > MAX_DEPTH else too_many_entries(self._most_entries)
            raise BadInput(f"line {parent.start_mark.line + 1}: {problem}", code="too_large")
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def scan_plain(self) -> Any:
        self._in_plain_text = True
        token = super().scan_plain()
        self._in_plain_text = False
        return token

    def peek(self, index: int = 0) -> str:
        character: str = super().peek(index)
        return "x" if character == "?" and self._in_plain_text else character


def read_yaml(text: str, loader: type[Loader] = Loader, *, most_entries: int = MOST_ENTRIES) -> Document:
    """`loader` decides which unquoted words are numbers, dates and so on. Keys are always text."""
    try:
        reader = loader(text, most_entries)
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
        if "nesting depth" in problem:  # libyaml looks ahead, and may meet its own limit first
            raise BadInput(f"line {line}: {_TOO_DEEP}", code="too_large") from None
    except yaml.reader.ReaderError as error:
        line, problem = text.count("\n", 0, error.position) + 1, error.reason
    except BadInput:
        raise
    except (OverflowError, ValueError):
        line, problem = reader.line + 1, "a number or an escape is out of range"
    source = clip("".join(text.split("\n", line)[line - 1 : line]), 60)
    raise BadInput(f"line {line}: not valid YAML near {source!r}: {clip(problem, 200)}.")


class _Index:
    """Notes the line of every key, and catches what the loader would let slip: repeated keys and alias bombs."""

    def __init__(self, reader: Loader, most_entries: int) -> None:
        self.lines: dict[Path, int] = {}
        self._reader, self._most_entries = reader, most_entries
        self._entries, self._characters = 0, 0

    def add(self, node: yaml.Node, path: Path) -> None:
        self.lines.setdefault(path, node.start_mark.line + 1)
        self._entries += 1
        if self._entries > self._most_entries:
            raise self._refusal(path[:1], too_many_entries(self._most_entries))
        if len(path) > MAX_DEPTH:
            raise self._refusal((), _TOO_DEEP)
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
            self._count_text(name, (*path, name))
            if name in names:
                raise self._refusal((*path, name), "this key appears twice.")
            if key.tag != f"{TAG}merge":
                names.add(name)
                key.tag = f"{TAG}str"
            self.add(child, (*path, name))

    def _add_scalar(self, node: yaml.Node, path: Path) -> None:
        self._count_text(node.value, path)
        if node.tag in (f"{TAG}int", f"{TAG}float") and len(node.value) > _LONGEST_NUMBER:
            raise self._refusal(path, f"a number has at most {_LONGEST_NUMBER:,} digits. Put it in quotes.")
        try:
            self._reader.construct_object(node)
        except (ValueError, LookupError, AttributeError, OverflowError):
            raise self._refusal(path, "this value cannot be read. Put it in quotes.") from None

    def _count_text(self, text: str, path: Path) -> None:
        self._characters += len(text)
        if self._characters > MOST_CHARACTERS:
            raise self._refusal(path[:1], too_much_text())

    def _refusal(self, path: Path, problem: str) -> BadInput:
        return BadInput(f"line {self.lines[path]}: {dotted(path) or 'the file'}: {problem}")
