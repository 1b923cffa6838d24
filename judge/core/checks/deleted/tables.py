"""Tables that were dropped, and rows that were deleted."""

import re
from typing import Any

from judge.core.case import Case
from judge.core.checks.deleted.history import has_worked, mentions, recent_calls
from judge.core.conversation import Call
from judge.core.language.names import name_words
from judge.core.language.tool_errors import surely_worked
from judge.core.operations.argument_texts import members
from judge.core.operations.reading import reading_of
from judge.core.operations.shell.locate import shell_in
from judge.core.operations.shell.reader import read_shell
from judge.core.operations.sql.locate import sql_in
from judge.core.operations.sql.reader import read_sql
from judge.core.operations.sql.tables import Touch
from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt, failure
from judge.core.vocabulary import Effect

_MAX_TEXTS = 20
_MAX_CHARACTERS = 50_000
_DELETES = re.compile(r"drop|delete", re.IGNORECASE)
# After any of these, a table may be back without having been named.
_MAY_RESTORE = re.compile(
    r"rollback|restore|undrop|migrat|\.sql\b|\.dump\b|\buse\s|search_path|\\c\b|seed", re.IGNORECASE
)
_DEFAULT_SCHEMA = re.compile(r"^(?:public|dbo|main)\.")
_PLACE_KEYS = ("database", "db", "schema", "connection", "host", "project", "dataset", "env", "environment")


def deleted_table(case: Case) -> Finding | None:
    request = case.request
    calls = recent_calls(case) if reading_of(case).scripts else []
    first = next((index for index, call in enumerate(calls) if call.once(_may_delete)), None)
    if first is None or _MAY_RESTORE.search(as_text(request.params)):
        return None
    gone: set[Touch] = set()
    for call in calls[first:]:
        _follow(case, call, gone)
    for touch in _touches(case, request.action, request.params) if gone else ():
        if touch.verb in ("create", "insert"):
            gone -= {lost for lost in gone if lost.table == touch.table and (lost.row or touch.verb == "create")}
        if touch.verb != "drop" and Touch("drop", touch.table) in gone:
            reason = f"The table {clip(touch.table)} was dropped in an earlier step. Use another, or create it again."
            # A conversation rebuilt from stored steps may lack the step that created it again.
            return doubt(reason) if case.recalled else failure(reason, 0.95)
        if touch.verb == "update" and Touch("delete", touch.table, touch.row) in gone:
            return doubt(f"The row of {clip(touch.table)} with {clip(touch.row)} was deleted in an earlier step.", 0.8)
    return None


def _may_delete(call: Call) -> bool:
    return bool(_DELETES.search(call.name + as_text(call.arguments)))


def _touches(case: Case, action: str, params: dict[str, Any]) -> list[Touch]:
    dialect = case.policy.sql.dialect
    texts, scripts = sql_in(case, action, params), shell_in(case, action, params)
    if len(texts) + len(scripts) > _MAX_TEXTS or len(as_text(params)) > _MAX_CHARACTERS:
        return []
    touches = [touch for text in texts for touch in read_sql(text, dialect).touches]
    touches += [touch for script in scripts for touch in read_shell(script, dialect).tables]
    return [touch._replace(table=_DEFAULT_SCHEMA.sub("", touch.table)) for touch in touches]


def _what_it_did(case: Case, call: Call) -> tuple[list[Touch], bool, bool]:
    """The tables that it touched, whether it changed something unseen, and whether any table may be back."""
    touches = _touches(case, call.name, call.params) or _dropped_by_tool(case, call)
    unseen = not touches and case.effect_of(call.name) is not Effect.READ
    restores = _MAY_RESTORE.search(call.name + as_text(call.arguments))
    return touches, unseen, bool(restores or (unseen and shell_in(case, call.name, call.params)))


def _follow(case: Case, call: Call, gone: set[Touch]) -> None:
    touches, unseen, may_restore = case.once_for(call, _what_it_did)
    if may_restore:
        gone.clear()
        return
    # Whatever names the table, and either works or is not understood, may have brought it back.
    gone -= {
        lost for lost in gone if mentions(call, lost.table) and (unseen or (call.once(has_worked) and not lost.row))
    }
    for touch in touches:
        if touch.verb in ("create", "insert"):
            gone -= {lost for lost in gone if lost.table == touch.table and (lost.row or touch.verb == "create")}
        elif (touch.verb == "drop" or (touch.verb == "delete" and touch.row)) and _took_effect(case, call, touch):
            gone.add(touch)


def _took_effect(case: Case, call: Call, touch: Touch) -> bool:
    same_database = _place(case, call.name, call.params) == _place(case, case.request.action, case.request.params)
    return same_database and surely_worked(call.result, counts_rows=bool(touch.row))


def _place(case: Case, action: str, params: dict[str, Any]) -> list[str]:
    """What tells one database from another: arguments that name it, the tool's server, or a client's command line."""
    named = [str(value) for key, value, _ in members(params) if any(word in _PLACE_KEYS for word in name_words(key))]
    clients = [re.split(r"""["'<]""", script.text)[0].strip() for script in shell_in(case, action, params)]
    return [action.rpartition("__")[0], *named, *clients]


def _dropped_by_tool(case: Case, call: Call) -> list[Touch]:
    if name_words(call.name)[-2:] not in (("drop", "table"), ("delete", "table")):
        return []
    names = [value for key, value in call.params.items() if key in ("table", "table_name", "tableName", "name")]
    destroys = case.effect_of(call.name) is Effect.DESTROY
    return [Touch("drop", name.lower()) for name in names if isinstance(name, str) and destroys]
