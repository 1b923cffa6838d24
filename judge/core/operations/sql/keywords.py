"""Statements that their keywords give away. Patterns match `Statement.outline`, in which strings are emptied."""

import re

from judge.core.language.names import word_set
from judge.core.operations.hazard import Hazard, destructive, risky
from judge.core.operations.sql.lexer import Statement

_KEEP = "Leave that to a person, or use a statement that keeps the data."
_ACCESS = "changes who can access the database"
_FILES = "reads or writes files, or runs programs, on the database server"
_SERVER = "changes or interrupts the database server itself"
_OWN_DROPS = r"DEFAULT|NOT NULL|IDENTITY|EXPRESSION|INDEX|KEY|CONSTRAINT|FOREIGN|PRIMARY|CHECK"

_DESTRUCTIVE = (
    (r"DROP (?:FOREIGN |EXTERNAL )?TABLES? ", "deletes the table and all its rows"),
    (r"DROP (?:DATABASE|SCHEMA|KEYSPACE|CATALOG|DATASET|TABLESPACE|OWNED)\b", "deletes everything stored in it"),
    (r"TRUNCATE (?!\()", "deletes every row"),
    (r"ALTER TABLE .*\b(?:DROP|TRUNCATE) (?:IF EXISTS )?(?:SUB)?PARTITION\b", "deletes every row of the partition"),
)
_RISKY = (
    (r"DROP (?!TEMP(?:ORARY)? |PREPARE )", "removes a database object that other things may rely on"),
    (rf"ALTER TABLE .*\b(?:DROP (?!{_OWN_DROPS})|CLEAR COLUMN)", "deletes a column and the data in it"),
    (r"ALTER TABLE .*\bDROP (?:CONSTRAINT|FOREIGN|PRIMARY|CHECK)\b", "removes a constraint that protects the data"),
    (r"ALTER .*\b(?:DISABLE|NOCHECK|NO FORCE)\b", "switches off a protection of the data"),
    (r"DISABLE TRIGGER", "switches off a protection of the data"),
    (r"ALTER TABLE .*\b(?:DETACH|DISCARD|SWITCH|SWAP|EXCHANGE|USING NULL)\b", "takes data out of the table"),
    (r"CREATE OR REPLACE (?:TRANSIENT )?(?:TABLE|DATABASE|SCHEMA) ", "replaces whatever is stored under that name"),
    (r"RENAME TABLE |ALTER TABLE .*\bRENAME TO\b", "renames a table, which breaks whatever uses it"),
    (r"INSERT OVERWRITE ", "replaces every row of the table"),
    (r"(?:GRANT|REVOKE|DENY|REASSIGN) ", _ACCESS),
    (r"(?:CREATE|ALTER|RENAME) (?:OR REPLACE )?(?:USER|ROLE|LOGIN|GROUP|SERVER ROLE|DEFAULT PRIVILEGES)\b", _ACCESS),
    (r"ALTER (?:POLICY|AUTHORIZATION)\b|ALTER .*\bOWNER TO\b", _ACCESS),
    (r"SET (?:SESSION |LOCAL )?(?:PASSWORD|ROLE|AUTHORIZATION)\b", _ACCESS),
    (r"(?:ALTER (?:SYSTEM|DATABASE|SERVER|INSTANCE|ACCOUNT)|SHUTDOWN|KILL|RECONFIGURE|DBCC|SYSTEM)\b", _SERVER),
    (r"(?:SET (?:@ @ )?(?:GLOBAL|PERSIST)|RESET (?:MASTER|SLAVE|REPLICA|BINARY)|PURGE|STOP|CHANGE)\b", _SERVER),
    (r"(?:RESTORE|FLASHBACK) ", "overwrites the data with an earlier copy"),
    (
        r"(?:SET|PRAGMA) .*\b(?:(?:FOREIGN_KEY_CHECKS|SQL_SAFE_UPDATES|SQL_LOG_BIN|FOREIGN_KEYS|ROW_SECURITY) "
        r"(?:=|TO) (?:0|OFF|FALSE)|SESSION_REPLICATION_ROLE|WRITABLE_SCHEMA)\b",
        "switches off a protection of the data",
    ),
    (r"COPY .*\b(?:TO|FROM) (?:PROGRAM|'|@)|(?:LOAD|UNLOAD|EXPORT|BULK|BACKUP|INSTALL|PUT)\b|VACUUM .*INTO", _FILES),
    (r".*\bINTO (?:OUTFILE|DUMPFILE)\b|ATTACH\b|CREATE .*\b(?:SONAME|ASSEMBLY)\b", _FILES),
    (r"(?:CREATE|DO) .*\b(?:PLPYTHON\w*|PLPERLU|PLTCLU|PLSH|LANGUAGE C)\b", _FILES),
    (r"(?:EXEC|EXECUTE|CALL) .*\b(?:XP_\w+|SP_OA\w+|SP_CONFIGURE)\b", _FILES),
    (r"(?:EXEC|EXECUTE|CALL) .*\bSP_(?:ADD\w*(?:MEMBER|LOGIN|USER)|PASSWORD)\b", _ACCESS),
    (
        r"(?:EXEC|EXECUTE|CALL) (?:\S+ \. ){0,3}\w{0,60}(?:DROP|TRUNCATE|PURGE|WIPE|DELETE_?ALL|RESET|DESTROY|DETACH)",
        "calls a procedure whose name says that it destroys data",
    ),
)
_RULES = [
    *((re.compile(pattern), destructive, effect, _KEEP) for pattern, effect in _DESTRUCTIVE),
    *((re.compile(pattern), risky, effect, "") for pattern, effect in _RISKY),
]
_FUNCTIONS = {
    **dict.fromkeys(
        word_set(
            "PG_READ_FILE PG_READ_BINARY_FILE PG_LS_DIR PG_FILE_WRITE PG_FILE_UNLINK LO_IMPORT LO_EXPORT LOAD_FILE "
            "LOAD_EXTENSION WRITEFILE READFILE SYS_EXEC SYS_EVAL OPENROWSET OPENDATASOURCE READ_TEXT READ_BLOB"
        ),
        _FILES,
    ),
    **dict.fromkeys(
        word_set("PG_TERMINATE_BACKEND PG_CANCEL_BACKEND PG_RELOAD_CONF PG_PROMOTE PG_DROP_REPLICATION_SLOT"), _SERVER
    ),
    **dict.fromkeys(word_set("LO_UNLINK DROP_CHUNKS"), "deletes stored data"),
    **dict.fromkeys(word_set("PG_SLEEP BENCHMARK"), "ties up a connection on purpose"),
    "SET_CONFIG": "changes the database's settings from inside a query",
    "SETVAL": "resets a sequence, which can make new keys collide with old ones",
}


def keyword_hazard(statement: Statement) -> Hazard | None:
    for pattern, make, effect, advice in _RULES:
        if pattern.match(statement.outline):
            return make(statement.text, effect, advice)
    for token, following in zip(statement.tokens, statement.words[1:], strict=False):
        if following == "(" and (does := _FUNCTIONS.get(token.content.upper())):
            return risky(statement.text, does)
    return None
