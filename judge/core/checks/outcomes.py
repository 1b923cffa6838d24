"""How a tool call turned out, read from its result: an error, a passing fault, or work still under way."""

import re
from typing import Any

from judge.core.names import key_words, plain_key
from judge.core.strict_json import as_text

# Anchored at the start, since a file or a log may mention errors anywhere.
_ERROR_OPENING = re.compile(
    r"(?i)[\s\"'\[<]{0,8}(?:[\w.]{0,40}(?:error|exception)\s?(?:[:!\]>(-]|\d{3}\b|\"?$|while|occurred|\w{2,20}ing\b)"
    r"|traceback \(most|fatal:|an? (?:\w{1,12} )?error (?:has )?occurred|something went wrong"
    r"|(?:\w{1,20} ){0,2}(?:failed(?: to\b|[:.!(]| with\b| \(|\"?$)|timed out|(?:was )?declined\b)"
    r"|(?:unable to|could not|couldn't|cannot) \w|(?:permission|access) denied|unauthori[sz]ed\b|forbidden\b"
    r"|(?:http[ /\d.]{0,5})?[45]\d\d:? (?:bad|not|internal|service|gateway|too|unauth|forbid)"
    r"|internal server error|service (?:temporarily )?unavailable|(?:bad gateway|gateway time)|too many requests"
    r"|rate.?limit(?:ed| exceeded| reached)|quota exceeded|connection (?:refused|reset)|insufficient funds"
    r"|错误[:：]|[\u4e00-\u9fff]{0,6}(?:失败|出错|超时)|系统(?:繁忙|异常)|服务(?:器)?(?:不可用|异常|内部错误))"
)
_NOT_FOUND = re.compile(r"(?i)\"?(?:[\w#-]{1,30} ){0,3}(?:not found|does not exist)|no such |未找到|.{0,12}不存在")
_TRANSIENT = re.compile(
    r"(?i)time[d ]{0,2}out|temporar|try again|retry|rate.?limit|too many requests|unavailable|overloaded|throttl"
    r"|\b(?:429|50[0234])\b|internal server|connection (?:reset|refused|error|closed)|econn|deadlock|locked|busy"
    r"|超时|稍后|繁忙|限流|重试"
)
_UNDER_WAY = re.compile(
    r"(?i)(?<![a-z])(?:running|pending|queued|in.?progress|processing|waiting|starting|building|deploying|creating"
    r"|provisioning|initiali[sz]ing|uploading|loading|not.?(?:yet|ready|finished|done))(?![a-z])"
    r"|处理中|进行中|运行中|排队|等待"
)
_FAILED_STATES = frozenset(["error", "failed", "failure", "fail", "declined", "rejected", "denied", "timeout", "失败"])
_NO_ERROR = frozenset(["", "0", "none", "null", "ok", "no error", "no errors", "success", "false", "n/a"])
ERROR_KEYS = frozenset(["error", "errors", "err", "errormessage", "errormsg", "errmsg", "exception", "fault"])
STATE_KEYS = frozenset(["status", "state", "result", "outcome", "phase"])
CODE_KEYS = frozenset(["status", "code", "statuscode", "httpstatus", "httpcode"])
_SHORT = 300


def reads_as_error(text: str) -> bool:
    return bool(_ERROR_OPENING.match(text[:_SHORT]))


def error_in(result: Any) -> str | None:
    """What the result says went wrong, when it reports a failure at its top level."""
    if isinstance(result, str):
        return result if reads_as_error(result) or (len(result) < _SHORT and _NOT_FOUND.match(result)) else None
    if not isinstance(result, dict):
        return None
    fields = {plain_key(key): value for key, value in result.items()}
    for key, value in fields.items():
        if key in ERROR_KEYS and value and not (isinstance(value, str) and value.strip().lower() in _NO_ERROR):
            return as_text(result if value is True else value)
    return as_text(result) if any(_marks_failure(key, value) for key, value in fields.items()) else None


def _marks_failure(key: str, value: Any) -> bool:
    if isinstance(value, bool):
        return key == "iserror" if value else key in ("success", "ok", "succeeded")
    if isinstance(value, int):
        return (key in CODE_KEYS and 400 <= value < 600) or (key in ("exitcode", "returncode") and value != 0)
    return key in STATE_KEYS and isinstance(value, str) and value.lower() in _FAILED_STATES


def is_transient(result: Any) -> bool:
    """Whether the result is an error that trying again may cure."""
    error = error_in(result)
    return bool(error and _TRANSIENT.search(error[:_SHORT]))


def is_under_way(result: Any, depth: int = 2) -> bool:
    """Whether the result describes work that has not finished."""
    if isinstance(result, str):
        return len(result) < _SHORT and bool(_UNDER_WAY.search(result)) and not reads_as_error(result)
    if not isinstance(result, dict):
        return False
    for key, value in result.items():
        last = key_words(key)[-1:]
        if last in (("done",), ("ready",), ("finished",), ("complete",), ("completed",)) and value is False:
            return True
        if last in (("progress",), ("percent",)) and isinstance(value, int | float) and value < 100:
            return True
        is_state = not STATE_KEYS.isdisjoint(last) or last in (("message",), ("状态",))
        if depth and (is_state or isinstance(value, dict)) and is_under_way(value, depth - 1):
            return True
    return False
