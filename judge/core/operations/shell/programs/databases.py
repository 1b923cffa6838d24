"""Database clients. The SQL they are given goes to the SQL reader."""

import re

from judge.core.operations.operation import Extent, Impact, Operation, Subject
from judge.core.operations.shell.session import Command, Program, Session, named
from judge.core.operations.shell.values import DOWNLOADED, LOCAL, UNKNOWN, is_known
from judge.core.operations.sql.reader import read_sql

# For each client: its dialect, and its options that take SQL.
_CLIENTS: dict[str, tuple[str | None, tuple[str, ...]]] = {
    "psql": ("postgres", ("-c", "--command")),
    "pgcli": ("postgres", ()),
    "cockroach": ("postgres", ("-e", "--execute")),
    "mysql": ("mysql", ("-e", "--execute")),
    "mariadb": ("mysql", ("-e", "--execute")),
    "mycli": ("mysql", ("-e", "--execute")),
    "sqlite3": ("sqlite", ("-cmd",)),
    "sqlite": ("sqlite", ("-cmd",)),
    "duckdb": ("duckdb", ("-c", "-s")),
    "sqlcmd": ("tsql", ("-Q", "-q")),
    "sqlplus": ("oracle", ()),
    "snowsql": ("snowflake", ("-q", "--query")),
    "clickhouse-client": ("clickhouse", ("-q", "--query")),
    "clickhouse": ("clickhouse", ("-q", "--query")),
    "trino": ("trino", ("--execute",)),
    "cqlsh": (None, ("-e", "--execute")),
    "bq": ("bigquery", ()),
}
_TAKE_OPERANDS = ("sqlite3", "sqlite", "duckdb", "bq")
# The clients' own commands that name a table as DESCRIBE does.
_NAMING_TABLES = ("copy", "d", "d+", "schema", "dump")
_CLIENT_COMMAND = re.compile(r"^[ \t]*(?:\\|\.(?=[a-z]))(\S+)[ \t]*(.*)$|\\[gG]\w*[ \t]*$", re.MULTILINE)
_PLACEHOLDER = re.compile("[\ue000-\ue007]+")
_MONGO_WRITES = re.compile(r"\.(\w{1,100})\.(delete|update|insert)(?:One|Many)\(")
_MONGO_WIPES = re.compile(
    r"\.(?:dropDatabase|drop|dropAllUsers)\s*\(|\.(?:deleteMany|remove)\s*\(\s*+(?:\{\s*\}\s*)?\)|"
    r"\.updateMany\s*\(\s*\{\s*\}|\bdropDatabase\s*:"
)


def run_sql(shell: Session, text: str, dialect: str | None) -> None:
    if DOWNLOADED in text:
        shell.flag("runs SQL straight from the network", "Save it and read it first.")
    for match in _CLIENT_COMMAND.finditer(text):
        if match[1] in ("!", "shell", "system"):
            shell.run_text(match[2])
        elif match[1] in _NAMING_TABLES and match[2]:
            statement = f"DESCRIBE {match[2]}"
            shell.spend(steps=10 + len(statement) // 10)
            shell.tables += read_sql(statement, dialect).touches if is_known(statement) else ()
        elif match[1] in ("restore", "gexec") or "gexec" in match[0]:
            shell.flag("overwrites the database, or runs SQL that is put together as it runs")
    text = _CLIENT_COMMAND.sub(";", text)
    if not text.strip(f" \n;{LOCAL}{DOWNLOADED}"):
        return
    shell.spend(steps=10 + len(text) // 10)
    reading = read_sql(text if is_known(text) else _PLACEHOLDER.sub("unknown_value", text), dialect)
    shell.hazards += reading.hazards
    shell.tables += [touch for touch in reading.touches if "unknown_value" not in touch.table + touch.row]


def _client(command: Command) -> str:
    dialect, options = _CLIENTS[command.name]
    texts = command.values(*options)
    if command.name in _TAKE_OPERANDS:
        operands = command.operands((*options, "-separator", "-init"))
        texts += operands[1:] if command.name != "bq" or operands[:1] == ["query"] else []
    texts += map(command.shell.contents, command.values("-f", "--file") if command.name == "psql" else ())
    # What another program prints, such as a dump being restored, is as unseen as a script file.
    for text in [*texts, "" if command.stdin.strip() == UNKNOWN else command.stdin]:
        run_sql(command.shell, text, dialect or command.shell.dialect)
    return UNKNOWN


def _mongo(command: Command) -> str:
    if any(_MONGO_WIPES.search(text) for text in [*command.values("--eval"), command.stdin]):
        command.shell.flag("drops a database, or wipes or overwrites a whole collection", certain=True)
    for collection, verb in _MONGO_WRITES.findall(" ".join([*command.values("--eval"), command.stdin])):
        effect = Impact.DESTROY if verb == "delete" else Impact.WRITE
        command.shell.operations.append(Operation(effect, verb, Subject.TABLE, collection, Extent.SOME))
    return UNKNOWN


def _redis(command: Command) -> str:
    if re.search(r"^\s*flush(?:all|db)\b", command.stdin, re.IGNORECASE | re.MULTILINE):
        command.shell.flag("deletes every key", certain=True)
    elif {"del", "unlink"} & {arg.lower() for arg in command.args} and not is_known(command.args[-1]):
        command.shell.flag("deletes keys that are only known as it runs")
    return UNKNOWN


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_CLIENTS, _client),
    **named("mongo mongosh", _mongo),
    **named("redis-cli valkey-cli", _redis),
}
