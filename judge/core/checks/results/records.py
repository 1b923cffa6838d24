"""Finding the records in a result, and telling their values from the wrapping around them."""

import re
from collections.abc import Iterator
from typing import Any

from judge.core.language.names import key_words, plain_key, word_set
from judge.core.language.tool_errors import is_success_code

Record = dict[str, Any]

_ID_WORDS = word_set("id uuid guid sku isbn number no ref reference email username symbol ticker iban vin slug")
_NOT_IDS = frozenset(["page", "request", "trace", "correlation", "line", "after", "before", "since", "start", "max"])
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
WRAPPERS = frozenset(["data", "result", "results", "body", "response", "payload", "record", "value", "item"])
PAGING = word_set("page pages pagination paging offset limit cursor next previous more truncated skip top max size")
_BOOKKEEPING = PAGING | word_set(
    "error errors warning warnings message msg meta metadata request trace took elapsed timestamp source query"
    " stdout stderr output headers etag object links errmsg extensions ts"
)
# Tools whose text is someone's content, and may say anything.
_CONTENT_TOOLS = word_set(
    "file log logs grep cat message email issue ticket comment error errors lint validate compile translate event"
    " alert incident sms note template"
)
_SUCCESS_STATES = frozenset(["ok", "success", "succeeded", "successful", "200", "成功"])


def is_id_key(key: str) -> bool:
    parts = key_words(key)
    is_chinese_id = key.endswith(("号", "编码"))
    return is_chinese_id or (bool(parts) and parts[-1] in _ID_WORDS and _NOT_IDS.isdisjoint(parts))


def is_number(value: Any) -> bool:
    """Integers beyond a float's range are left out, since arithmetic on them overflows."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def bare(value: Any) -> str:
    """A scalar without case or punctuation, so that #A-12 and a12 compare equal. Empty for anything else."""
    if isinstance(value, str):
        return _NOT_ALPHANUMERIC.sub("", value).casefold()
    return str(int(value)) if is_number(value) and value == int(value) else ""


def asked_ids(params: Record) -> dict[str, Any]:
    return {key: value for key, value in params.items() if is_id_key(key) and bare(value)}


def returns_content(action: str) -> bool:
    return not _CONTENT_TOOLS.isdisjoint(key_words(action)[-1:])


def marks_success(key: str, value: Any) -> bool:
    name = plain_key(key)
    if is_success_code(key, value):
        return True
    if name in ("success", "ok", "succeeded"):
        return value is True
    if name in ("status", "code", "statuscode", "httpstatus", "httpcode", "result"):
        return value in (200, 201) or (isinstance(value, str) and value.lower() in (*_SUCCESS_STATES, "200 ok"))
    return False


def is_bookkeeping(key: str, value: Any) -> bool:
    """Whether the field is about the call rather than about what was asked for."""
    return not _BOOKKEEPING.isdisjoint(key_words(key)) or marks_success(key, value)


def layers(result: Any) -> Iterator[Record]:
    """The result and each object that it merely wraps, outermost first."""
    while isinstance(result, dict):
        yield result
        content = [(key, value) for key, value in result.items() if not is_bookkeeping(key, value)]
        wrapped = [value for key, value in content if plain_key(key) in WRAPPERS or len(content) == 1]
        result = wrapped[0] if len(wrapped) == 1 else None
