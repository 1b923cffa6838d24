"""Replies that arrive as a success and carry no answer: an error page, a service notice, or an empty envelope."""

import re
from typing import Any

from judge.core.case import Case
from judge.core.checks.results.notices import is_refusal
from judge.core.checks.results.records import WRAPPERS, asked_ids, is_bookkeeping, marks_success, returns_content
from judge.core.language.names import key_words, plain_key, word_set
from judge.core.language.tool_errors import error_in, is_failure_code, is_service_notice, says_not_found
from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt
from judge.core.vocabulary import Effect, Point

_DOCUMENT = re.compile(r"(?i)\s*<(?:!doctype|html|head|body|\?xml|\w{1,10}:envelope|title|h1|center)")
_HEADING = re.compile(r"(?i)<(?:title|h1|h2|faultstring|body)(?: [^<>]{0,100})?>\s{0,20}([^<\s][^<]{0,120})")
_SERVER_FAULT = re.compile(
    r"(?i)(?:error |http )?5\d\d\b(?:\W{0,3}$|\W{1,3}(?:bad|internal|service|gateway|server|error|web))"
    r"|.{0,30}(?:bad gateway|gateway time|service (?:temporarily )?unavailable|internal server error)"
)
_WALL = re.compile(
    r"(?i)\b(?:[45]\d\d|sign.?(?:in|on)|log.?in|sso|maintenance|just a moment|captcha|attention required|error|denied"
    r"|forbidden|not found|blocked|unavailable|expired)\b|登录|维护|错误|验证|不存在"
)
_SOAP_FAULT = re.compile(r"<(?:\w{1,10}:)?Fault>")
_RETURNS_PAGES = word_set("url uri link href web webpage page html browser browse navigate render scrape crawl http")
# Look-ups for which nothing is an ordinary answer.
_MAY_FIND_NOTHING = word_set(
    "search list find query filter check active current next pending latest last open upcoming default cache"
)
_MESSAGE_WORDS = word_set(
    "message msg errmsg retmsg info desc description reason detail note information notice tip 消息 提示"
)
_PAYLOADS = WRAPPERS | {"output", "answer", "content"}
_FINISHED = ("completed", "complete", "done", "finished")
_HEAD = 4000


def no_answer(case: Case) -> Finding | None:
    result, said = case.result, None
    if isinstance(result, str):
        said = _in_place_of_data(case, result)
    elif isinstance(result, dict):
        said = _failed_envelope(case, result) or _failed_batch(case, result) or _empty_envelope(case, result)
    return doubt(f"{said}. Treat the call as failed.", 0.8) if said else None


def error_page(text: str, *, is_page_expected: bool = False) -> str | None:
    """The heading of a page that a server, proxy or login wall sent instead of the answer."""
    if not _DOCUMENT.match(text):
        return None
    headings = _HEADING.findall(text, 0, _HEAD)[:3]
    if _SOAP_FAULT.search(text, 0, _HEAD):
        return str(next(iter(headings), "SOAP fault"))
    is_fault = _SERVER_FAULT.match if is_page_expected else _WALL.search
    return next((one for one in headings if is_fault(one) or (not is_page_expected and is_service_notice(one))), None)


def _in_place_of_data(case: Case, text: str) -> str | None:
    is_handoff = case.request.point is Point.HANDOFF
    # A command or a file may rightly hold any text.
    if not is_handoff and (case.effect is Effect.UNKNOWN or returns_content(case.request.action)):
        return None
    named = {word for name in (case.request.action, *case.request.params) for word in key_words(name)}
    is_page_expected = not is_handoff and not named.isdisjoint(_RETURNS_PAGES)
    if heading := error_page(text, is_page_expected=is_page_expected):
        return f"The result is an error page ({clip(heading)}), not what was asked for"
    if is_page_expected or error_in(text) or not is_refusal(case, text):
        return None
    return f"The result is a notice from the service ({clip(text)}), not what was asked for"


def _is_message(key: str) -> bool:
    return not _MESSAGE_WORDS.isdisjoint(key_words(key)[-1:])


def _is_void(value: Any) -> bool:
    return (
        all(not child and child != 0 for child in value.values())
        if isinstance(value, dict)
        else value in (None, "", "null")
    )


def _has_data(result: dict[str, Any]) -> bool:
    return any(
        not (_is_void(value) or value == [] or is_bookkeeping(key, value) or _is_message(key))
        and not is_failure_code(key, value)
        for key, value in result.items()
    )


def _failed_envelope(case: Case, result: dict[str, Any]) -> str | None:
    """A failure told only by a vendor's code or beside the data, as APIs do that answer 200 to everything."""
    fields = {plain_key(key): value for key, value in result.items()}
    is_plain = fields.get("error") or fields.get("iserror") or False in (fields.get("success"), fields.get("ok"))
    # A tool that explains codes returns the one it was given.
    if is_plain or _has_data(result) or ("code" in result and result["code"] in case.request.params.values()):
        return None
    if fields.get("errors") and "data" in fields:
        return f"The result has errors and no data: {clip(as_text(fields['errors']))}"
    message = next((value for key, value in result.items() if _is_message(key) and isinstance(value, str)), "")
    codes = [value for key, value in result.items() if is_failure_code(key, value)]
    # An HTTP status is as plain as an error gets, and so is "not found".
    if any(re.fullmatch(r"[45]\d\d", as_text(code)) for code in codes) or says_not_found(message):
        return None
    if codes and error_in(result):
        return f"The result holds the error code {clip(as_text(codes[0]))} and no data: {clip(message)}"
    return f"The result holds a notice and no data: {clip(message)}" if is_refusal(case, message) else None


def _failed_batch(case: Case, result: dict[str, Any]) -> str | None:
    if case.effect in (Effect.READ, Effect.UNKNOWN) or not any(map(marks_success, result, result.values())):
        return None
    counts = {key: value for key, value in result.items() if type(value) is int and not marks_success(key, value)}
    filled = [key for key, value in counts.items() if value and "total" not in key_words(key)]
    is_all_failed = len(counts) > 1 and len(filled) == 1 and filled[0].startswith(("fail", "reject", "error_count"))
    return f"The result reports success, but every item is under {clip(filled[0])}" if is_all_failed else None


def _empty_envelope(case: Case, result: dict[str, Any]) -> str | None:
    void = [key for key, value in result.items() if plain_key(key) in _PAYLOADS and value in (None, "", "null", {})]
    if (
        not void
        or _has_data({key: value for key, value in result.items() if value not in _FINISHED})
        or error_in(result)
    ):
        return None
    named = key_words(case.request.action)
    explains = any(isinstance(value, str) and says_not_found(value) for value in result.values())
    if explains or not _MAY_FIND_NOTHING.isdisjoint(named):
        return None
    is_lookup = case.effect is Effect.READ and bool(asked_ids(case.request.params)) and not _is_plural(named)
    is_handoff = case.request.point is Point.HANDOFF and case.effect in (Effect.READ, Effect.UNKNOWN)
    if is_handoff or (is_lookup and any(marks_success(key, value) for key, value in result.items())):
        return f"The result reports no error, but its {clip(void[0])} is empty"
    return None


def _is_plural(named: tuple[str, ...]) -> bool:
    return bool(named) and named[-1].endswith("s") and not named[-1].endswith(("ss", "us", "details"))
