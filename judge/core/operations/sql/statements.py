"""Judging statements one after another, including those that other statements carry."""

import re
from collections.abc import Sequence

from sqlglot.expressions import Expr

from judge.core.language.names import word_set
from judge.core.operations.hazard import Hazard, risky, unreadable
from judge.core.operations.sql.boundaries import STARTERS, mistaken_for_alias, next_statement, within_brackets
from judge.core.operations.sql.keywords import keyword_hazard
from judge.core.operations.sql.lexer import Family, Statement, Token, split
from judge.core.operations.sql.mentions import mentioned
from judge.core.operations.sql.tables import Touch
from judge.core.operations.sql.trees import parse, touches, write_hazards

_MAX_DEPTH = 8
_MAX_STATEMENTS = 2_000
_LONG_STATEMENT = 1_000
# sqlglot's time grows faster than the length of a chain of operators.
_CHAINING = word_set("AND OR JOIN UNION WHEN + * | /")
_MAX_CHAINED = 1_000
_TOKENS_PER_STATEMENT = 10
# These need a full parse, because their reach depends on their clauses.
_PARSED = word_set("SELECT WITH INSERT UPDATE DELETE MERGE VALUES TABLE FROM (")
_DEFINITIONS = word_set("CREATE ALTER DROP TRUNCATE")
# Harmless in themselves, though some can be followed by a statement that is not.
_PLAIN = word_set(
    "SHOW USE SET RESET BEGIN START COMMIT ROLLBACK SAVEPOINT RELEASE END ABORT ANALYZE ANALYSE VACUUM REINDEX REFRESH "
    "PRAGMA COMMENT DECLARE FETCH CLOSE OPEN DEALLOCATE DISCARD LISTEN UNLISTEN NOTIFY LOCK UNLOCK CHECKPOINT CLUSTER "
    "OPTIMIZE CHECK FLUSH PRINT IF ELSE ELSIF ELSEIF WHILE FOR FOREACH LOOP RETURN RAISE EXCEPTION WHEN PERFORM NULL "
    "SUMMARIZE RENAME COPY CALL PREPARE EXEC EXECUTE DO DELIMITER"
)
_EXPLAINS = word_set("EXPLAIN DESCRIBE DESC")
_ROUTINE = re.compile(r"(?:CREATE|ALTER) (?:\S+ ){0,8}?(?:FUNCTION|PROCEDURE|PROC|TRIGGER|RULE|EVENT|TASK)\b")
_RUNS_TEXT = word_set(
    "DBLINK DBLINK_EXEC DBLINK_SEND_QUERY DBLINK_OPEN QUERY_TO_XML OPENQUERY EXTERNAL_QUERY SP_EXECUTESQL "
    "SP_MSFOREACHTABLE SP_MSFOREACHDB EXEC_SQL EXECUTE_SQL SCHEDULE POSTGRES_EXECUTE MYSQL_EXECUTE"
)
_DYNAMIC = re.compile(r"EXEC(?:UTE)? (?:IMMEDIATE|\(|'|@ \w+$|FORMAT \()|PREPARE \S+ FROM")
_LOOKS_LIKE_SQL = re.compile(rf"\s*(?:{'|'.join(STARTERS)}|CREATE|COPY|BEGIN|DO|VACUUM|REFRESH)\b|\s*/\*", re.I)
_UPSERT = re.compile(r"^(?:REPLACE|UPSERT)\b", re.IGNORECASE)
_MUTATION = re.compile(r"ALTER TABLE (\S+) (?:ON CLUSTER \S+ )?(DELETE|UPDATE) (.*)", re.IGNORECASE | re.DOTALL)


class Script:
    def __init__(self, family: Family, dialects: Sequence[str]) -> None:
        self.hazards: list[Hazard] = []
        self.touches: list[Touch] = []
        self._family = family
        self._dialects = list(dialects)
        self._created: set[str] = set()
        self._prepared: set[str] = set()
        self._budget = _MAX_STATEMENTS
        self._in_routine = False

    def read(self, statements: Sequence[Statement], depth: int = 0) -> None:
        for statement in statements:
            self._budget -= 1 + bool(depth) * len(statement.tokens) // _TOKENS_PER_STATEMENT
            if depth > _MAX_DEPTH or self._budget < 0:
                self.hazards.append(risky(statement.text, "is part of a script too long or too nested to check"))
                return
            self._statement(statement, depth)
            if sum(hazard.unreadable for hazard in self.hazards[-5:]) == 5:
                return  # every dialect is tried on each, and the answer is a doubt already

    def _statement(self, statement: Statement, depth: int) -> None:
        first = statement.words[0]
        if statement.tokens[-1].kind == "broken":
            self.hazards.append(unreadable(statement.text, "SQL"))
        elif first in _EXPLAINS:
            self._explain(statement, depth)
        elif _ROUTINE.match(statement.outline) and "TABLE" not in statement.words[:3]:
            self._routine(statement, depth)
        elif first in ("REPLACE", "UPSERT"):
            self._text(_UPSERT.sub("INSERT", statement.text), depth)
        elif first == "ALTER" and (mutation := _MUTATION.match(statement.text)):
            table, verb, rest = mutation.groups()
            self._text(
                f"DELETE FROM {table} {rest}" if verb.upper() == "DELETE" else f"UPDATE {table} SET {rest}", depth
            )
        else:
            self._ordinary(statement, depth)

    def _ordinary(self, statement: Statement, depth: int) -> None:
        first = statement.words[0]
        hazard = keyword_hazard(statement)
        if first in _PARSED or first in _DEFINITIONS:
            self._parsed(statement, hazard, depth)
        elif hazard:
            self.hazards.append(hazard)
        elif first == "DO":
            self._bodies(statement, depth)
        elif first in _PLAIN or self._in_routine:
            self.touches += mentioned(statement)
            self._carried(statement, depth)
        else:
            self.hazards.append(unreadable(statement.text, "SQL"))
        self._dynamic(statement, depth)

    def _parsed(self, statement: Statement, hazard: Hazard | None, depth: int) -> None:
        tree = self._parse(statement)
        if tree is not None and (start := mistaken_for_alias(statement, tree)):
            self.read([Statement(statement.tokens[:start]), statement.after(start)], depth + 1)
            return
        touched = [] if tree is None else touches(tree)
        first = statement.words[0]
        # A script may clear away the working tables that it made itself.
        written = {touch.table for touch in touched if touch.verb != "read"}
        self.touches += touched or mentioned(statement)
        # Creating a lasting table may fail because it is there already, with its rows, and the script go on.
        if first == "CREATE" and {"TEMP", "TEMPORARY"} & set(statement.words[:3]) and not depth:
            self._created |= {touch.table for touch in touched if touch.verb == "create"}
        self._created |= {touch.table for touch in touched if touch.table.startswith("#")}
        own = bool(written) and written <= self._created and first in ("DROP", "TRUNCATE", "DELETE", "UPDATE")
        if hazard and not own:
            self.hazards.append(hazard)
        elif tree is not None:
            self.hazards += write_hazards(tree, statement.text, self._created)
        elif not hazard:
            if first in _PARSED or not _is_ordinary_definition(statement):
                self.hazards.append(unreadable(statement.text, "SQL"))
            self._carried(statement, depth, STARTERS - {"ALTER", "DROP"} if first == "ALTER" else STARTERS)

    def _parse(self, statement: Statement) -> Expr | None:
        if sum(word in _CHAINING for word in statement.words) > _MAX_CHAINED:
            return None
        # A statement that fails is tried in every dialect, and a long one is slow in each.
        dialects = self._dialects if len(statement.tokens) <= _LONG_STATEMENT else self._dialects[:3]
        tree = parse(statement.text, dialects)
        if tree is None:
            self._budget -= len(statement.tokens) * len(dialects) // _TOKENS_PER_STATEMENT
        return tree

    def _explain(self, statement: Statement, depth: int) -> None:
        start = next_statement(statement, STARTERS | {"CREATE"})
        if start is None:
            self.touches += mentioned(statement)
            return
        inner = statement.after(start)
        if {"ANALYZE", "ANALYSE"} & set(statement.words[:start]) or inner.words[0] in ("SELECT", "DROP", "TRUNCATE"):
            self.read([inner], depth + 1)
        elif (tree := self._parse(inner)) is not None:
            self.touches += [Touch("read", touch.table) for touch in touches(tree) if touch.verb != "create"]

    def _routine(self, statement: Statement, depth: int) -> None:
        """A routine's body does not run yet, so what it would destroy is a doubt and not a certainty."""
        known, touched = len(self.hazards), len(self.touches)
        self.hazards += filter(None, [keyword_hazard(statement)])
        self._bodies(statement, depth)
        self._carried(statement, depth)
        self.hazards[known:] = [Hazard(hazard.reason, unreadable=hazard.unreadable) for hazard in self.hazards[known:]]
        del self.touches[touched:]
        # Unless it is quoted, the rest of the body follows as separate statements.
        self._in_routine |= "BEGIN" in statement.words

    def _bodies(self, statement: Statement, depth: int) -> None:
        outer, self._in_routine = self._in_routine, True
        for before, token in zip(statement.words, statement.tokens[1:], strict=False):
            if token.kind == "string" and (before == "AS" or statement.words[0] == "DO"):
                self._text(token.content, depth)
        self._in_routine = outer
        if statement.words[0] == "DO" and "'" not in statement.words:
            self._carried(statement, depth)

    def _carried(self, statement: Statement, depth: int, starters: frozenset[str] = STARTERS) -> None:
        """The statement inside IF … THEN, PREPARE … AS or COPY (…), or after one that has no semicolon."""
        if statement.words[0] != "SHOW" and (start := next_statement(statement, starters)):
            inner = within_brackets(statement.after(start))
            self.read([inner], depth + 1)
            rest = statement.after(start + len(inner.tokens))
            if rest.tokens and depth < _MAX_DEPTH:
                self._carried(rest, depth + 1)

    def _dynamic(self, statement: Statement, depth: int) -> None:
        words = statement.words
        if words[0] == "PREPARE":
            self._prepared.update(words[1:2])
        by_name = words[0] == "EXECUTE" and self._in_routine and not self._prepared.intersection(words[1:2])
        runner = next((index for index in range(len(words)) if _runs_text(statement, index)), None)
        if runner is None and not by_name and not _DYNAMIC.match(statement.outline):
            return
        call = within_brackets(statement.after(runner or 0))
        texts = [token.content for token in call.tokens if _holds_sql(token)]
        for text in texts:
            self._text(text, depth)
        if not texts or {"|", "+", "FORMAT", "CONCAT", "REPLACE"} & set(call.words):
            self.hazards.append(risky(statement.text, "runs SQL that is put together as it runs", "Write it out."))

    def _text(self, text: str, depth: int) -> None:
        self.read(split(text, self._family), depth + 1)


def _runs_text(statement: Statement, index: int) -> bool:
    token = statement.tokens[index]
    name = token.content.upper() if token.kind == "name" else statement.words[index]
    if name not in _RUNS_TEXT or (name == "SCHEDULE" and "CRON" not in statement.words[max(index - 2, 0) : index]):
        return False
    return name.startswith("SP_") or statement.words[index + 1 : index + 2] == ("(",)


def _holds_sql(token: Token) -> bool:
    return token.kind == "string" and bool(_LOOKS_LIKE_SQL.match(token.content))


def _is_ordinary_definition(statement: Statement) -> bool:
    """Whether DDL that sqlglot has no grammar for is at least whole, and about a kind of object that exists."""
    words = statement.words
    return words.count("(") == words.count(")") and len(words) > 2 and not _OBJECTS.isdisjoint(words[1:5])


_OBJECTS = word_set(
    "TABLE INDEX VIEW TYPE DOMAIN SEQUENCE SCHEMA DATABASE EXTENSION POLICY STATISTICS SESSION SYNONYM PREPARE"
)
