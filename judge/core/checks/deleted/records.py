"""Records that a tool such as `delete_customer` deleted."""

import re
from dataclasses import dataclass
from typing import Any

from judge.core.case import Case
from judge.core.checks.deleted.history import has_worked, mentions, mentions_word, recent_calls
from judge.core.conversation import Call
from judge.core.language.names import name_words, word_set
from judge.core.language.tool_errors import surely_worked
from judge.core.operations.argument_texts import members
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt
from judge.core.vocabulary import Effect

# Cancelling, closing and archiving leave the record in place.
_DELETING = word_set("delete remove destroy purge erase drop terminate")
# Terminating a contract or an employee does too.
_MACHINES = word_set("instance vm server cluster node pod container machine sandbox")
# `remove_user_from_channel` ends a membership, and leaves both the user and the channel.
_PARTIAL = word_set("from soft")
_UNDOING = word_set("restore undelete recover undo recreate reactivate unassign revoke")
_RESTORING = word_set("import upsert put set save write")
_CREATING = word_set("create add new insert register make upload")
_READS_CONTENT = word_set("read download open export")
_ABOUT_THE_PAST = word_set("log audit history note report notify ticket record")
_IDENTIFYING = word_set("id ids uuid key number name username login")
_PEOPLE = word_set("user member employee account agent person contact staff customer driver technician")
_ROLES = word_set("assignee owner reviewer approver manager attendee participant recipient watcher lead host member")
# Arguments that may rightly name what is gone.
_LOOKING_BACK = word_set(
    "from old previous former source exclude except remove deleted replaces reason note comment text body message"
    " title subject description query content summary"
)
# Such an id is unlikely to mean anything else, whatever the argument is called.
_DISTINCTIVE = re.compile(r"(?=.{0,60}\d)(?=.{0,60}[A-Za-z])[\w#:-]{4,64}")
_MAX_IDS = 100


@dataclass(frozen=True)
class _Record:
    noun: str
    identifier: str
    # The deleting call's other arguments, such as the project in which the id is unique.
    scope: dict[str, Any]
    # False when it was deleted by its name, which another kind of thing may share.
    is_by_id: bool


def deleted_record(case: Case) -> Finding | None:
    if not any(map(_deletes, case.request.conversation.tools_used)):
        return None
    name = {_singular(word) for word in name_words(case.request.action)}
    # Looking a record up is how an agent checks that it is gone, and deleting it twice does no harm.
    if (case.effect is Effect.READ and not name & _READS_CONTENT) or name & (_DELETING | _UNDOING):
        return None
    may_name_it = bool(name & (_RESTORING | _ABOUT_THE_PAST))
    calls = recent_calls(case)
    for index, call in enumerate(calls):
        for record in _deleted_by(case, call):
            is_used = _uses(case, record, may_name_it=may_name_it)
            if is_used and not any(_may_restore(case, later, record) for later in calls[index + 1 :]):
                what = f"The {record.noun} {clip(record.identifier)}"
                return doubt(f"{what} was deleted in an earlier step, by {clip(call.name)}.", 0.8)
    return None


def _deletes(action: str) -> bool:
    verbs = _DELETING.intersection(name_words(action))
    return bool(verbs) and (verbs != {"terminate"} or _noun(action) in _MACHINES)


def _singular(word: str) -> str:
    return word.removesuffix("s")


def _noun(action: str) -> str:
    parts = name_words(action.rpartition("__")[2].partition("_by_")[0])
    return next((_singular(word) for word in reversed(parts) if word not in _DELETING | _CREATING), "")


def _identifiers(action: str, params: dict[str, Any], noun: str) -> dict[str, list[str]]:
    """The arguments that identify a `noun`: `customer_id` anywhere, or a bare `id` in a tool about customers."""
    found = {}
    for key, value in params.items():
        parts = name_words(key)
        subject = [_singular(word) for word in parts if word not in _IDENTIFYING]
        if subject[-1:] == [noun] or (parts and not subject and _noun(action) == noun):
            found[key] = _scalars(value)
    return found


def _deleted_by(case: Case, call: Call) -> list[_Record]:
    name = set(name_words(call.name))
    if not _deletes(call.name) or name & _PARTIAL or case.effect_of(call.name) is not Effect.DESTROY:
        return []
    if call.params.get("dry_run") or not surely_worked(call.result, counts_rows=True):
        return []
    noun = _noun(call.name)
    found = _identifiers(call.name, call.params, noun)
    if not found and noun in _PEOPLE and "email" in call.params:
        found = {"email": _scalars(call.params["email"])}
    scope = {key: value for key, value in call.params.items() if key not in found}
    # `remove_team_member(team_id, member_id)` deletes the member only within that team.
    bound = [key for key in scope if _IDENTIFYING.intersection(name_words(key)[-1:])]
    rejoins = _CREATING.intersection(name_words(case.request.action))
    if "remove" in name and bound and (rejoins or any(key not in case.request.params for key in bound)):
        return []
    return [_Record(noun, one, scope, "name" not in name_words(key)) for key in found for one in found[key]]


def _uses(case: Case, record: _Record, *, may_name_it: bool) -> bool:
    action, params = case.request.action, case.request.params
    if _CREATING.intersection(name_words(action)) and _noun(action) == record.noun:
        return False
    if any(params.get(key, value) != value for key, value in record.scope.items() if key != "reason"):
        return False
    if not may_name_it and any(record.identifier in ids for ids in _identifiers(action, params, record.noun).values()):
        return True
    holders = case.once(_keys_by_value).get(record.identifier, ())
    return any(_refers_to(key, record, may_name_it=may_name_it) for key in holders)


def _keys_by_value(case: Case) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for key, value, _ in members(case.request.params):
        for one in _scalars(value):
            found.setdefault(one, set()).add(key)
    return found


def _refers_to(key: str, record: _Record, *, may_name_it: bool) -> bool:
    """Whether an argument that holds the id, but is not named for its kind, puts the record to use."""
    named = {_singular(word) for word in name_words(key)}
    # Someone whose account is gone can still be written to.
    if named & _LOOKING_BACK or ("@" in record.identifier and named & {"recipient", "attendee", "participant"}):
        return False
    is_distinctive = record.is_by_id and bool(_DISTINCTIVE.fullmatch(record.identifier))
    if named & _ROLES or named >= {"assigned", "to"}:
        return is_distinctive or record.noun in _PEOPLE
    # A profile or a cart is often kept under the id of its owner, who is still there.
    return is_distinctive and not may_name_it and (record.noun in _PEOPLE or not named & _PEOPLE)


def _scalars(value: Any) -> list[str]:
    items = value[:_MAX_IDS] if isinstance(value, list) else [value]
    return [str(item) for item in items if type(item) in (str, int) and item != ""]


def _may_restore(case: Case, call: Call, record: _Record) -> bool:
    name = set(name_words(call.name))
    if name & {"restore", "undo", "undelete", "recover"}:
        return True
    if name & _DELETING or not call.once(has_worked):
        return False
    written = case.effect_of(call.name) is not Effect.READ and mentions(call, record.identifier)
    return written or mentions_word(call.result_text or "", record.identifier)
