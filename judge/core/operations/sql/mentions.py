"""The tables and schemas named by statements that are not parsed into a tree."""

import re
from collections.abc import Iterator

from judge.core.language.names import word_set
from judge.core.operations.sql.lexer import Statement
from judge.core.operations.sql.tables import Touch

_OPTIONS = r"(?:\( [^()]*\) )?(?:(?:FULL|FREEZE|VERBOSE|ANALY[SZ]E|EXTENDED|FORMATTED|DETAIL|HISTORY|LOCAL) )*"
_KIND = r"(?:(?:TABLES?|(?:MATERIALIZED )?VIEW) )"
# Each matches `Statement.outline` up to the first name.
_BEFORE_TABLES = re.compile(
    rf"(?:(?:DESCRIBE|DESC|EXPLAIN|SUMMARIZE|VACUUM|ANALY[SZ]E|CLUSTER|LOCK) {_OPTIONS}{_KIND}?"
    r"|COPY (?:BINARY |INTO )?|TABLE "
    r"|SHOW (?:EXTENDED |FULL )*(?:COLUMNS|FIELDS|INDEX|INDEXES|KEYS) (?:FROM|IN) (?:TABLE )?"
    r"|SHOW (?:PARTITIONS|TBLPROPERTIES|STATS FOR) "
    rf"|(?:SHOW CREATE|SHOW|OPTIMIZE|CHECK|REINDEX|REFRESH|COMMENT ON|ALTER) (?!TABLES|TABLE STATUS){_KIND}"
    r"|PRAGMA (?:\S+ \. )?(?:TABLE_X?INFO|INDEX_LIST|FOREIGN_KEY_LIST) [(=] "
    r"|EXEC(?:UTE)? (?:\S+ \. )*SP_(?:HELP|HELPTEXT|HELPINDEX|COLUMNS|SPACEUSED) (?:@ \w+ = )?"
    r")(?:CONCURRENTLY |IF EXISTS |ONLY )*"
)
_BEFORE_SCHEMAS = re.compile(
    r"USE (?!ROLE |WAREHOUSE )(?:DATABASE |SCHEMA |CATALOG )?|SET (?:SESSION |LOCAL )?(?:SEARCH_PATH (?:TO|=)|SCHEMA) "
    r"|ALTER SESSION SET CURRENT_SCHEMA = "
)
_NOT_NAMES = word_set("SELECT WITH DEFAULT")


def mentioned(statement: Statement) -> list[Touch]:
    outline = statement.outline + " "
    if match := _BEFORE_SCHEMAS.match(outline):
        return [Touch("enter", f"{name}.") for name in _names(statement, match[0].count(" "))]
    match = _BEFORE_TABLES.match(outline)
    if match is None:
        return []
    start = match[0].count(" ")
    names = list(_names(statement, start))
    if statement.words[0] == "SHOW" and statement.words[start + 1 : start + 2] in (("FROM",), ("IN",)):
        names = [f"{database}.{name}" for database in _names(statement, start + 2) for name in names]
    loads = statement.words[0] == "COPY" and "FROM" in statement.words and "TO" not in statement.words
    return [Touch("insert" if loads else "read", name) for name in names]


def _names(statement: Statement, start: int) -> Iterator[str]:
    """The dotted names at `start` and after each later comma of the same list."""
    name, expected, depth = "", True, 0
    for token, word in zip(statement.tokens[start:], statement.words[start:], strict=True):
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if expected and word in ("[", "]", "`"):
            continue  # quotes that this family of databases does not know
        if expected and (token.kind == "mark" or word in _NOT_NAMES):
            break
        if expected:
            name, expected = name + token.content.lower(), False
        elif word == "." or (word == "," and not depth and statement.words[0] != "COPY"):
            name, expected = name + word, True
        elif not depth and word not in (")", "]", "`"):
            break
    yield from filter(None, (part.strip() for part in name.split(",")))
