"""A tool that does one thing, which its name or the policy tells. Its arguments tell how far that reaches."""

import re
from typing import Any

from judge.core.language.names import name_words, word_set
from judge.core.language.tool_effects import own_words, verb_of
from judge.core.operations.hazard import DELETING, Hazard, Leave, risky
from judge.core.operations.operation import Extent, Impact, Operation, Subject
from judge.core.parsing.strict_json import as_text, leaves, unwrap
from judge.core.vocabulary import Effect

_FILTERS = word_set("filter filters where query selector criteria condition conditions match")
_STORES = word_set("collection table index database db schema bucket keyspace")
_AUDIENCES = word_set("to cc bcc recipient recipients audience audiences segment segments list group attendees")
_EVERYONE = re.compile(r"(?i)(?:^|[, ])[@#]?(?:all|every(?:one|body))(?:[-_. @,]|$)|[-_.]all@|^\*$")
_ALWAYS_TRUE = re.compile(r"(?i)\s*(?:true|\*|(\w+) ?= ?\1|\{\s*\})\s*")
_MANY = 10
_SHIPPING = word_set("push merge deploy publish release")


def named_call(action: str, params: dict[str, Any], effect: Effect) -> tuple[list[Operation], list[Hazard]]:
    words = own_words(action)
    verb = verb_of(words) or action
    if effect is Effect.READ:
        return [Operation(Impact.READ, verb, Subject.RECORD)], []
    impact = Impact.WRITE if effect is Effect.UNKNOWN else Impact(effect)
    if effect is Effect.SEND:
        audience = recipients(params)
        is_everyone = words[-1:] == ("all",) or params.get("reply_all") is True or any(map(_EVERYONE.search, audience))
        reach = Extent.ALL if is_everyone else Extent.SOME if len(audience) >= _MANY else Extent.ONE
        return [Operation(impact, verb, Subject.RECORD, ", ".join(audience), reach)], []
    store = next((value for key, value in reversed(params.items()) if _is_store(key, value)), "")
    if store and _takes_everything(words, params, effect):
        operation = Operation(impact, verb, Subject.TABLE, store, Extent.ALL)
        leave = Leave(DELETING, targets=(store,), whole=True) if effect is Effect.DESTROY else Leave(verb, "all every")
        advice = "Give a filter that picks only what was asked for."
        return [operation], [risky(action, f"has no filter, so it reaches all of {store[:80]}", advice, leave)]
    return [Operation(Impact.PUBLISH if verb in _SHIPPING else impact, verb, Subject.RECORD)], []


def recipients(params: dict[str, Any]) -> list[str]:
    found = []
    audiences = [value for key, value in params.items() if not _AUDIENCES.isdisjoint(name_words(key))]
    for _, value in leaves(audiences):
        if isinstance(value, str):
            found += [one.strip() for one in re.split("[,;]", value[:20_000]) if one.strip()]
    return found


def _is_store(key: str, value: Any) -> bool:
    words = [word for word in name_words(key) if word != "name"]
    return isinstance(value, str) and len(words) == 1 and words[0] in _STORES


def _takes_everything(words: tuple[str, ...], params: dict[str, Any], effect: Effect) -> bool:
    if effect is not Effect.DESTROY and not ("update" in words and (words[-1] == "many" or words[-1].endswith("s"))):
        return False
    filters = [value for key, value in params.items() if not _FILTERS.isdisjoint(name_words(key))]
    if filters:
        return all(not unwrap(value) or _ALWAYS_TRUE.fullmatch(as_text(value)[:100]) for value in filters)
    others = [value for key, value in params.items() if not _is_store(key, value) and not isinstance(value, bool)]
    return effect is Effect.DESTROY and not any(others)
