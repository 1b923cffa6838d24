"""Results that look like a success and are not: a buried error, or data from a stand-in source."""

import re
from collections.abc import Callable
from typing import Any

from judge.core.case import Case
from judge.core.checks.results.envelope import error_page
from judge.core.checks.results.notices import is_refusal
from judge.core.checks.results.records import WRAPPERS, Record, is_id_key, layers, marks_success, returns_content
from judge.core.language.names import key_words, plain_key, word_set
from judge.core.language.tool_errors import error_in, reads_as_error
from judge.core.parsing.strict_json import as_text, unwrap
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt, failure

# Fields whose text is someone's content, and may say anything.
_CONTENT = word_set(
    "content contents text log logs stdout stderr output line lines snippet title subject summary description"
    " comment note notes reason last query error message body detail details preview answer question exception trace"
    " traceback cause"
)
_OK_LINE = re.compile(r"(?:HTTP[/\d.]{0,4} )?200(?: OK)?[\s:-]+")
_SOURCE_WORDS = frozenset(["source", "provider", "backend", "served", "origin", "mode", "via", "来源", "数据来源"])
_STAND_INS = frozenset(["fallback", "mock", "mocked", "stub", "stubbed", "dummy", "placeholder", "stale", "degraded"])
_WEAK_STAND_INS = frozenset(["default", "defaults", "sample", "fixture", "fake", "synthetic", "兜底", "降级"])
_FLAG_FILLER = frozenset(["is", "was", "used", "using", "from", "data", "response", "result", "cache", "value"])
_NOTICE_KEYS = frozenset(["warning", "warnings", "notice", "note", "message", "msg", "info"])
_STAND_IN_NOTICE = re.compile(
    r"(?i)\b(?:(?:using|returning|serving|showing|returned|served) (?:\w{1,10} )?"
    r"(?:fallback|default|stale|mock|sample|placeholder|dummy) (?:data|values?|results?|response|records?)"
    r"|unavailable[,;.] (?:using|returning|serving|showing)|(?:fell|falling) back to"
    r"|(?:data|results?|values?) (?:may be|is|are) (?:stale|outdated|out of date|simulated)|live \w{1,10} failed)"
    r"|模拟数据|示例数据|兜底数据|降级数据|返回默认"
)


def buried_error(case: Case) -> Finding | None:
    if returns_content(case.request.action):
        return None
    found = list(layers(case.result))
    if not found:
        return _buried_in_text(case) if isinstance(case.result, str) else None
    if any(marks_success(key, value) for key, value in found[0].items()):
        for layer in found:
            if error := _error_of_call(layer, is_outermost=layer is found[0]):
                return failure(f"The result reports success, but holds an error: {clip(error)}. Treat it as failed.")
        if notice := next((text for layer in found for text in _messages(layer) if is_refusal(case, text)), None):
            return doubt(f"The result reports success, but holds a notice from the service: {clip(notice)}.", 0.8)
    if any(map(error_in, found)):
        return None
    for key, value in found[-1].items():
        is_data = _CONTENT.isdisjoint(key_words(key)) and plain_key(key) not in (*WRAPPERS, "status", "msg")
        if is_data and isinstance(value, str) and reads_as_error(value) and _is_more_than_a_word(value):
            return doubt(f"The field {clip(key)} holds an error where data should be: {clip(value)}.", 0.7)
    return None


def _is_more_than_a_word(text: str) -> bool:
    """A lone "Failed" or "Forbidden" may be a value, but ECONNRESET is not."""
    return len(text.split(maxsplit=2)) > 2 or (text.isupper() and text.startswith("E") and "ERROR" not in text)


def _buried_in_text(case: Case) -> Finding | None:
    text = case.result.lstrip()
    if (opening := _OK_LINE.match(text)) and (error := error_in(unwrap(text[opening.end() :]))):
        return failure(f"The result reports success, but holds an error: {clip(error)}. Treat it as failed.")
    return None


def _error_of_call(layer: Record, *, is_outermost: bool) -> str | None:
    # The record of a failed job or payment is a true answer about that job or payment.
    names = {plain_key(key) for key in layer}
    if not is_outermost and any(map(is_id_key, layer)) and not names.isdisjoint(("status", "state")):
        return None
    # A count of errors is a measurement.
    if error := error_in({key: value for key, value in layer.items() if not _is_error_count(key, value)}):
        return error
    for text in _messages(layer):
        inner = unwrap(text)
        if isinstance(inner, dict) and (error := error_in(inner)):
            return error
        if reads_as_error(text) or error_page(text, is_page_expected=text is layer.get("body")):
            return text
    return None


def _messages(layer: Record) -> list[str]:
    named = (value for key, value in layer.items() if plain_key(key) in (*WRAPPERS, "message", "msg", "detail"))
    return [value for value in named if isinstance(value, str)]


def _is_error_count(key: str, value: Any) -> bool:
    return plain_key(key) == "errors" and isinstance(value, int | float)


def stand_in_source(case: Case) -> Finding | None:
    found = list(layers(case.result))
    about = [value for layer in found for key, value in layer.items() if plain_key(key) in ("meta", "metadata")]
    asked = set(key_words(case.request.action)).union(
        *(key_words(as_text(value)) for value in case.request.params.values())
    )
    if not asked.isdisjoint((*_STAND_INS, "config", "settings", "sample")):
        return None
    for key, value in (field for layer in (*found, *about) if isinstance(layer, dict) for field in layer.items()):
        if verdict := _stand_in(key, value):
            said = f"{clip(key)} is {clip(as_text(value))}"
            return verdict(f"The result comes from a stand-in, not the real source: {said}. Do not rely on it.")
    return None


def _stand_in(key: str, value: Any) -> Callable[[str], Finding] | None:
    named = set(key_words(key))
    if value is True:
        flag = named - _FLAG_FILLER
        if flag == {"stale"}:
            return doubt  # it may describe the thing itself, such as a branch
        return failure if flag and flag <= _STAND_INS else None
    if plain_key(key) in _NOTICE_KEYS:
        return doubt if _STAND_IN_NOTICE.search(as_text(value)[:500]) else None
    if not isinstance(value, str) or len(value) > 40 or "." in value or "/" in value:
        return None
    if not _SOURCE_WORDS.isdisjoint(named) and not _STAND_INS.isdisjoint(key_words(value)):
        return failure
    names_source = not named.isdisjoint(("source", "来源", "数据来源"))
    return doubt if names_source and not _WEAK_STAND_INS.isdisjoint(key_words(value)) else None
