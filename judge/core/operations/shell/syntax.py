"""Parsing with tree-sitter, around the valid bash that its grammar gets wrong."""

import re
import time
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from judge.core.operations.shell.session import TooBig

# Stands in for `<<<`, which the grammar refuses after another redirection.
HERE_STRING = "987"

# Each is tried only on text that did not parse, and keeps the commands that would run.
_REPAIRS = (
    (re.compile(r"""(<<-?[ \t]*['"]?\w+['"]?[^\n;]{0,200});(?=[ \t]*\S)"""), r"\1 &&"),
    (re.compile(r"<<<"), f" {HERE_STRING}< "),
    (re.compile(r"<>"), ">>"),
    (re.compile(r"(?<![^\s;&|])\{(?=[^\s}])"), "''{"),
    (re.compile(r"(?<=[\s/])[!@+?*]\([\w.*?|/-]{1,200}\)"), "*"),
    (re.compile(r"\$\{[\w#!]+[^{}$`\n]{1,200}\}"), "${unparsed}"),
    (re.compile(r"(?<=\s)==?(?=\s)|(?<=[^\s\\])#"), r"\\\g<0>"),
    (re.compile(r"\$(?=[|;&)`/]|\s|$)"), r"\\$"),
    (re.compile(r"`([^`\n]*)`"), r"$( \1 )"),
    (re.compile(r"\\\s*\Z"), ""),
    (re.compile(r"\Z"), "\n"),
)
# A backslash that starts a line is otherwise read as part of the line before.
_LEADING_ESCAPE = re.compile(r"(?<=\n)(?=\\\S)")
# Put before such characters to make them part of a word, and taken out again by `source`.
_PAD = "\ue008"
_PREFIX = re.compile(r"(?<![\w-])(?:time(?: -p)?|coproc)(?=[ \t]+(?:[{(]|for |while |if ))")


# The grammar's scanner keeps the open here-documents in a buffer of a fixed size.
_DELIMITER = re.compile(r"(?<!<)<<-?[ \t]*([^\s<]+)")
_MAX_HEREDOCS = 200
_MAX_DELIMITER = 200
_QUICK_BYTES = 1_000
_MAX_SECONDS = 0.2
# The time goes into the end of a long pipeline, where feeding in pieces cannot interrupt it.
_MAX_PIPES = 2_000


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def tree_of(text: str, language: Language) -> Node:
    data = text.encode()
    if len(data) > _QUICK_BYTES:
        _rehearse(data, language)
    # A parser holds state, so threads cannot share one.
    return Parser(language).parse(data).root_node


def _rehearse(data: bytes, language: Language) -> None:
    """Some input takes the parser quadratic time. Fed in small pieces, it can be cut off."""
    deadline = time.thread_time() + _MAX_SECONDS

    def piece(offset: int, _: object) -> bytes:
        return data[offset : offset + 64] if time.thread_time() < deadline else b""

    Parser(language).parse(piece)
    if time.thread_time() >= deadline:
        raise TooBig


def parse(text: str) -> Node:
    """The root of the tree, which has errors if no repair helped."""
    text = _PREFIX.sub("", _LEADING_ESCAPE.sub(_PAD, text))
    delimiters = _DELIMITER.findall(text)
    if len(delimiters) > _MAX_HEREDOCS or any(len(delimiter) > _MAX_DELIMITER for delimiter in delimiters):
        raise TooBig
    if text.count("|") > _MAX_PIPES:
        raise TooBig
    first = tree_of(text, _language())
    if not first.has_error:
        return first
    for pattern, replacement in _REPAIRS:
        text, changes = pattern.subn(replacement, text)
        if changes and not (repaired := tree_of(text, _language())).has_error:
            return repaired
    return first


def source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace").replace(_PAD, "")


def between(parent: Node, start: int, end: int) -> str:
    """The parent's source between two byte offsets."""
    return (parent.text or b"")[start - parent.start_byte : end - parent.start_byte].decode(errors="replace")
