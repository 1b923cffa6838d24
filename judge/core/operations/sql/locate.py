"""Which arguments of a call are SQL."""

import re
from typing import Any

from judge.core.case import Case
from judge.core.language.names import name_words, word_set
from judge.core.operations.argument_texts import is_listed, members, strings
from judge.core.parsing.strict_json import leaves

_ENGINES = word_set(
    "sql postgres postgresql psql pg mysql mariadb sqlite mssql tsql sqlserver plsql bigquery bq snowflake redshift "
    "duckdb clickhouse trino presto athena cockroach cockroachdb"
)
_STORES = word_set("db database warehouse supabase neon oracle databricks migration migrate dml ddl")
_RUNNERS = word_set("query execute exec run statement transaction batch")
_OTHER_LANGUAGES = word_set("mongo mongodb graphql cypher neo sparql redis elasticsearch promql vector natural nl")
# These take a question, or only handle the statement as text.
_NOT_RUNNING = word_set(
    "search ask generate translate convert format lint validate explain docs documentation checker to google web"
)
_AUTHORING = word_set("file files edit editor note message email mail comment issue ticket document memory")
_QUERY_KEYS = word_set("query queries statement statements stmt stmts q ddl dml")
_LOOSE_KEYS = word_set("command commands cmd script code input text operation operations migration body")

_NAME = r"""(?:[\w$#.]+|["`\[][^"`\]\n]{1,100}["`\]][\w."`\[\]]*)"""
_END = r"\s*(?:;|$)"
_COMMENT = re.compile(r"/\*!\d*|/\*[^!].{0,300}?\*/|/\*\*/|\*/|--[^\n]*", re.DOTALL)
_SHAPE = re.compile(
    rf"""(?:^|;)[\s(]{{0,50}}(?:
      select\s.{{0,500}}?\bfrom\s+{_NAME}(?:{_END}|\s+(?:\w+\s+)?(?:where|join|group|order|limit)\b)
    | select\s+(?:\*|\d+{_END}|[\w.]+\()
    | with\s+(?:recursive\s+)?{_NAME}\s+as\s*\(
    | (?:insert|replace|merge)\s+into\s+{_NAME}\s*(?:\(|values|select|using|as\b)
    | update\s+{_NAME}(?:\s+\w+){{0,2}}\s+set\s+{_NAME}\s*=
    | delete\s+from\s+{_NAME}(?:{_END}|\s+(?:\w+\s+)?(?:where|using|returning|limit)\b)
    | (?:drop\s+(?:table|database|schema|view|index)|truncate(?:\s+table)?)\s+(?:if\s+exists\s+)?
      {_NAME}(?:{_END}|\s*,|\s+cascade)
    | alter\s+table\s+{_NAME}\s+(?:add|drop|alter|rename)\b
    | create\s+(?:or\s+replace\s+)?(?:table|view)\s+{_NAME}\s*(?:\(|as\b)
    | grant\s+(?:all|select|insert|update|delete)\b.{{0,100}}?\bon\s.{{0,100}}?\bto\s
    | do\s+\$ | explain\s+analyze\s
    )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_VERB = re.compile(
    r"[\s(]*(?:select|with|insert|update|delete|drop|truncate|alter|create|grant|revoke|merge|copy|exec|execute|call)\s",
    re.IGNORECASE,
)
_SAYS_SQL = re.compile(r"\b(?:sql|t-sql|postgres(?:ql)?|mysql|sqlite)\b", re.IGNORECASE)
_SAYS_PROSE = re.compile(r"natural.language|plain english|question|keywords", re.IGNORECASE)


def sql_in(case: Case, action: str, params: dict[str, Any]) -> list[str]:
    """The SQL that a call, this one or an earlier one, would run."""
    listed = case.policy.for_action(action).sql
    if listed is not None:
        named = [value for key, value, _ in members(params) if is_listed(key, listed)]
        return [text for value in named for _, leaf in leaves(value) for text in strings(leaf)]
    return [
        text
        for key, value, _ in members(params, _role)
        for text in strings(value)
        if _is_sql(case, action, key, _role(key), text)
    ]


def _role(key: str) -> str:
    parts = name_words(key)
    if not parts:
        return ""
    if parts[-1] in ("sql", "sqls") or ("sql" in parts and parts[-1] in _QUERY_KEYS | _LOOSE_KEYS | {"string"}):
        return "sql"
    if parts[-1] in _QUERY_KEYS or parts in (("query", "string"), ("query", "text")):
        return "query"
    return "loose" if parts[-1] in _LOOSE_KEYS else ""


def _is_sql(case: Case, action: str, key: str, role: str, text: str) -> bool:
    name = set(name_words(action))
    engine, store = bool(name & _ENGINES), bool(name & _STORES)
    if name & _AUTHORING and not name & _RUNNERS:
        return False
    if role == "sql":
        return bool(name & _RUNNERS) or not name & (_NOT_RUNNING - {"explain", "search"})
    described = _description(case, action, key)
    if name & (_NOT_RUNNING | _OTHER_LANGUAGES) or _SAYS_PROSE.search(described):
        return (engine or store) and not name & {"docs", "documentation"} and _has_shape(text)
    if engine:
        return role == "query" or bool(name & _RUNNERS) or _has_shape(text)
    if role == "query" and _SAYS_SQL.search(described):
        return True
    if store or (role == "query" and name & _RUNNERS):
        return _has_shape(text) or (store and bool(_VERB.match(text))) or _is_shouted(text)
    return (role == "query" or bool(name & _RUNNERS) or bool(_SAYS_SQL.search(described))) and _is_plain_sql(text)


def _description(case: Case, action: str, key: str) -> str:
    tool = case.request.tools.get(action)
    if tool is None:
        return ""
    properties = (tool.parameters or {}).get("properties")
    argument = properties.get(key) if isinstance(properties, dict) else None
    own = argument.get("description") if isinstance(argument, dict) else None
    return (
        own[:500]
        if isinstance(own, str) and (_SAYS_SQL.search(own) or _SAYS_PROSE.search(own))
        else tool.description[:500]
    )


def _bare(text: str) -> str:
    return _COMMENT.sub(" ", text[:5000]).strip()


def _has_shape(text: str) -> bool:
    return bool(_SHAPE.search(_bare(text)))


def _is_shouted(text: str) -> bool:
    verb = _VERB.match(_bare(text))
    return bool(verb and verb[0].isupper())


def _is_plain_sql(text: str) -> bool:
    """With no hint from the tool, three lower-case words such as "drop table decorations" are not enough."""
    bare = _bare(text)
    return bool(_SHAPE.match(bare)) and (_is_shouted(text) or any(mark in bare for mark in ";=*(_"))
