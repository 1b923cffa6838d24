"""Splitting SQL into statements the way each family of databases does.

Where a string or a comment ends differs between them, so one text can be a single harmless query to PostgreSQL
and two statements to MySQL.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Token(NamedTuple):
    kind: str  # word, string, name (a quoted identifier), mark, or broken (a quote that never closes)
    text: str
    spaced: bool

    @property
    def content(self) -> str:
        if self.kind not in ("string", "name"):
            return self.text
        if self.text[0] == "$":
            width = self.text.index("$", 1) + 1
            return self.text[width:-width]
        quoted = self.text.lstrip("eEnN")
        return quoted[1:-1].replace(quoted[-1] * 2, quoted[-1])


@dataclass(frozen=True)
class Statement:
    tokens: tuple[Token, ...]

    @cached_property
    def text(self) -> str:
        """The statement without its comments."""
        return "".join(" " * token.spaced + token.text for token in self.tokens).strip()

    @cached_property
    def words(self) -> tuple[str, ...]:
        """One entry per token: keywords in capitals, and quoted text reduced to its quote."""
        return tuple({"string": "'", "name": '"'}.get(token.kind) or token.text.upper() for token in self.tokens)

    @cached_property
    def outline(self) -> str:
        return " ".join(self.words)

    def after(self, index: int) -> "Statement":
        return Statement(self.tokens[index:])


@dataclass(frozen=True)
class Family:
    dialects: tuple[str, ...]
    strings: str
    names: str
    comments: str = r"--[^\r\n]*"
    nests_comments: bool = False
    runs_comments: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # MySQL runs what stands inside /*! */, so there the marks count as spaces.
        executable = r"|/\*M?!\d*|\*/" if self.runs_comments else ""
        return re.compile(
            rf"(?P<space>[\s\ufeff]+|{self.comments}{executable})|(?P<comment>/\*)|(?P<string>{self.strings})"
            rf"""|(?P<name>{self.names})|(?P<broken>['"])|(?P<word>{_GLUED_NUMBER}|\w[\w$]*)|(?P<mark>.)""",
            re.DOTALL,
        )


_PLAIN = r"[nN]?'(?:[^']|'')*+'"
_ESCAPED = r"'(?:[^'\\]|\\.|'')*+'"
_ESCAPED_DOUBLE = _ESCAPED.replace("'", '"')
_DOLLARS = r"\$(?P<tag>(?:[A-Za-z_]\w{0,60})?)\$.*?(?:\$(?P=tag)\$|\Z)"
_DOUBLE = r'"(?:[^"]|"")*+"'
# SQL Server needs no space in `SELECT 1DELETE FROM t`.
_GLUED_NUMBER = r"\d++(?:[eE]\d*+)??(?=(?i:DELETE|UPDATE|INSERT|MERGE|DROP|TRUNCATE|ALTER|EXEC|EXECUTE|SHUTDOWN)\b)"
_TICKS = r"`[^`]*`"
_BRACKETS = r"\[[^\]\[]*\]"

FAMILIES = (
    Family(("postgres", "duckdb", "redshift"), rf"[eE]{_ESCAPED}|{_PLAIN}|{_DOLLARS}", _DOUBLE, nests_comments=True),
    Family(
        ("mysql", "bigquery", "clickhouse", "spark", "databricks", "hive", "starrocks", "doris"),
        rf"{_ESCAPED}|{_ESCAPED_DOUBLE}",
        _TICKS,
        comments=r"(?:--(?=\s|$)|#)[^\n]*",
        runs_comments=True,
    ),
    Family(("tsql", "fabric"), _PLAIN, r"\[(?:[^\]\[]|\]\])*+\]|" + _DOUBLE, nests_comments=True),
    Family(("sqlite", "oracle", "trino"), _PLAIN, rf"{_DOUBLE}|{_TICKS}|{_BRACKETS}", comments=r"--[^\n]*"),
    Family(("snowflake",), rf"{_ESCAPED}|{_DOLLARS}", _DOUBLE, comments=r"(?:--|//)[^\r\n]*"),
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_BATCH_END = re.compile(r"^[ \t]*GO[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)


def split(text: str, family: Family) -> tuple[Statement, ...]:
    statements: list[list[Token]] = [[]]
    for token in _tokens(_BATCH_END.sub(";", text), family):
        if token.text == ";":
            statements.append([])
        else:
            statements[-1].append(token)
    return tuple(Statement(tuple(tokens)) for tokens in statements if tokens)


def _tokens(text: str, family: Family) -> Iterator[Token]:
    position, spaced = 0, False
    while match := family.pattern.match(text, position):
        kind, position = match.lastgroup or "mark", match.end()
        if kind == "comment":
            position = _comment_end(text, position, family.nests_comments)
        if kind == "broken" or position < 0:
            yield Token("broken", text[match.start() :], spaced)
            return
        if kind not in ("space", "comment"):
            yield Token(kind, match[0], spaced)
        spaced = kind in ("space", "comment")


def _comment_end(text: str, start: int, nests: bool) -> int:
    if not nests:
        end = text.find("*/", start)
        return end + 2 if end >= 0 else -1
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return -1
