"""Where a statement starts when no semicolon comes before it, as SQL Server and routine bodies allow."""

import re

from sqlglot import exp

from judge.core.language.names import word_set
from judge.core.operations.sql.lexer import Statement

STARTERS = word_set("SELECT WITH INSERT UPDATE DELETE MERGE DROP TRUNCATE ALTER GRANT REVOKE EXEC EXECUTE SHUTDOWN")
# Their first words are ordinary names in other databases, so more of each has to match.
_ADMINISTRATION = re.compile(
    r"KILL [\d']|DBCC \w|RECONFIGURE\b|(?:BACKUP|RESTORE) (?:DATABASE|LOG)\b|DISABLE TRIGGER|BULK INSERT|"
    r"CREATE (?:LOGIN|USER|ROLE|ASSEMBLY)\b|DENY (?:ALL|SELECT|INSERT|UPDATE|DELETE|EXECUTE|CONNECT|CONTROL)\b"
)
# After these words a starter names an event, a privilege or a column, as in ON DELETE CASCADE.
_NOT_STARTING = word_set("ON FOR BEFORE AFTER OF OR , . @")
_NOT_STATEMENT = re.compile(r"EXECUTE (?:FUNCTION|PROCEDURE|AS)\b|TRUNCATE \(|WITH (?!RECURSIVE|\S+ (?:AS \(|\())")


def next_statement(statement: Statement, starters: frozenset[str]) -> int | None:
    return next((index for index in range(1, len(statement.words)) if _starts(statement.words, index, starters)), None)


def mistaken_for_alias(statement: Statement, tree: exp.Expr) -> int | None:
    """sqlglot reads `SELECT 1 DELETE FROM t` as one query, with a column named DELETE."""
    names = (name for name in tree.find_all(exp.Identifier) if not name.quoted)
    aliases = {name.name.upper() for name in names if name.arg_key == "alias" or type(name.parent) is exp.TableAlias}
    words = statement.words
    suspects = (index for index in range(1, len(words)) if words[index] in aliases and words[index - 1] != "AS")
    return next((index for index in suspects if _starts(words, index, STARTERS)), None)


def _starts(words: tuple[str, ...], index: int, starters: frozenset[str]) -> bool:
    ahead, before = " ".join(words[index : index + 4]), words[index - 1]
    if not (words[index] in starters or _ADMINISTRATION.match(ahead)) or _NOT_STATEMENT.match(ahead):
        return False
    # SET NOCOUNT ON ends a statement, and ON DELETE SET NULL ON UPDATE does not.
    just_set = words[max(index - 3, 0)] == "SET" and words[index - 2] not in ("NULL", "DEFAULT")
    ends_setting = before == "ON" and (words[0] == "SET" or just_set)
    ends_number = before == "." and words[index - 2].isdigit()
    return before not in _NOT_STARTING or ends_setting or ends_number


def within_brackets(statement: Statement) -> Statement:
    """The tokens up to the bracket or block that closes around them."""
    depth = 0
    for index, word in enumerate(statement.words):
        depth += (word in ("(", "CASE")) - (word in (")", "END"))
        if index and (depth < 0 or word == "LOOP"):
            return Statement(statement.tokens[:index])
    return statement
