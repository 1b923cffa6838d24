"""How a tool call turned out, read from its result: an error, a passing fault, or a notice in place of data."""

import re
from typing import Any

from judge.core.language.names import name_words, plain_key
from judge.core.parsing.strict_json import as_text

# Anchored at the start, since a file or a log may mention errors anywhere.
_ERROR_OPENING = re.compile(
    r"(?i)[\s\"'\[<]{0,8}(?:[\w.]{0,40}(?:error|exception)\s?(?:[:!\]>(-]|\d{3}\b|\"?$|while|occurred|\w{2,20}ing\b)"
    r"|traceback \(most|fatal:|an? (?:\w{1,12} )?error (?:has )?occurred|something went wrong"
    r"|(?:\w{1,20} ){0,2}(?:failed(?: to\b|[:.!(]| with\b| \(|\"?$)|timed out|(?:was )?declined\b)"
    r"|(?:unable to|could not|couldn't|cannot) \w|(?:permission|access) denied|unauthori[sz]ed\b|forbidden\b"
    r"|(?:http[ /\d.]{0,5})?[45]\d\d:? (?:bad|not|internal|service|gateway|too|unauth|forbid)"
    r"|internal server error|service (?:temporarily )?unavailable|(?:bad gateway|gateway time)|too many requests"
    r"|rate.?limit(?:ed| exceeded| reached)|quota exceeded|connection (?:refused|reset)|insufficient \w"
    r"|upstream (?:\w{1,10} ){0,2}(?:error|timeout|timed out)|no healthy upstream|socket hang up"
    r"|\w{0,20} ?deadline exceeded"
    r"|(?:\w{1,12} )?(?-i:E(?:CONN|TIMEDOUT|NOTFOUND|PIPE|HOSTUNREACH|AI_AGAIN))"
    r"|错误[:：]|[\u4e00-\u9fff]{0,6}(?:失败|出错|超时)|系统(?:繁忙|异常)|服务(?:器)?(?:不可用|异常|内部错误))"
)
# As in "Refund rejected by the bank". For a tool that is there to reject things, it is a success.
_TURNED_DOWN = re.compile(
    r"(?i)\W{0,3}(?:[\w#-]{1,20} ){0,3}?(?:(?:was|were|has been|is|got) )?"
    r"(?:(reject|refus|declin|deni|bounc)ed\b|unsuccessful|turned (?:\w+ ){0,2}down"
    r"|(?:could )?not (?:be )?(?:processed|sent|completed|approved))"
    r"|[\u4e00-\u9fff]{0,8}(?:被拒|被驳回)"
)
_FAILED_OUTPUT = re.compile(
    r"(?<![\d.])[1-9]\d{0,5} (?:tests? )?(?:failed|failing|failures?|errors?)\b|\bFAIL(?:ED|URES?)?\b"
    r"|(?i:\bfail(?:ed|ures)\"?[:=] ?[1-9])|\b[Ee]xit(?:ed with)?[ _](?:code|status)\W{1,3}[1-9]|<returncode>-?[1-9]"
    r"|^(?:(?:error|fatal|ERROR|Error)\b.{0,12}[:\[]|CONFLICT |npm (?:ERR!|error)"
    r"| ?! \[(?:remote )?rejected\]|Failed to )"
    r"|^(?:cp|mv|rsync|scp|mkdir|tar|rm|ls|cat)(?: error)?: |^Command timed out",
    re.MULTILINE,
)
# Words that leave it open whether a change was made.
_UNSETTLED = re.compile(
    r"error|exception|fail|denied|\bdeny\b|refus|reject|blocked|forbidden|unauthori[sz]ed|cannot|can't|could ?n[o']t|"
    r"unable|\bnot\b|no such|invalid|timed? ?out|abort|rolled back|rollback|pending|confirm|approv|dry.?run|would|"
    r"schedul|queued|trash|\bbusy\b|is a directory|read-only|\b0 rows?\b|delete 0|(?:exit|code|status)\D{0,12}[13-9]|"
    r"(?:exit|code)\D{0,12}2\b|错误|失败|无法|拒绝|不存在",
    re.IGNORECASE,
)
_OUTCOME_KEY = re.compile(r"success|ok|deleted|removed|affected|row_?count", re.IGNORECASE)
_NOT_FOUND = re.compile(r"(?i)\"?(?:[\w#-]{1,30} ){0,3}(?:not found|does not exist)|no such |未找到|.{0,12}不存在")
_TRANSIENT = re.compile(
    r"(?i)time[d ]{0,2}out|temporar|try again|retry|rate.?limit|too many requests|unavailable|overloaded|throttl"
    r"|\b(?:429|50[0234])\b|internal server|connection (?:reset|refused|error|closed)|econn|deadlock|locked|busy"
    r"|超时|稍后|繁忙|限流|重试"
)
# What a service says when it will not answer, wherever in a short text it says so.
_SERVICE_NOTICE = re.compile(
    r"(?i)\b(?:(?:please|must|need to) (?:\w{1,8} )?(?:sign|log) ?(?:in|on|back)|please (?:re-?)?authenticate"
    r"|(?:login|authentication|authorization|captcha) (?:is )?(?:required|failed)|(?:been|are) (?:logged|signed) out"
    r"|not (?:logged in|signed in|authenticated|authori[sz]ed)|verify (?:that )?you(?: are|'re) (?:a )?human"
    r"|(?:your \w{0,8} ?(?:session|token)|^\W{0,2}(?:\w{1,8} )?(?:session|token)) (?:has |is )?(?:expired|timed out)"
    r"|invalid (?:\w{1,8}[ _])?(?:key|token|credentials?)"
    r"|(?:try again|check back|retry) (?:later|shortly|soon|in|after)"
    r"|(?:service|system|server|site|api|backend|database|upstream|we)(?:'re| is| are)? (?:\w{1,11} ){0,2}"
    r"(?:unavailable|unreachable|overloaded|busy|maintenance)|technical difficulties|too many requests"
    r"|(?:rate limit|quota) (?:\w{1,4} ){0,2}(?:exceeded|reached|exhausted)"
    r"|exceeded (?:\w{1,8} ){1,3}(?:quota|rate limit))"
    r"|^(?-i:(?:INVALID|OVER)_[A-Z_]{3,30}|[A-Z_]{3,30}_(?:DENIED|EXCEEDED|ERROR))$|upgrade your (?:plan|api)"
    r"|请(?:先|重新)登录|未登录|(?:登录|会话|令牌|token).{0,4}(?:过期|失效|无效)|稍后[再重]试|过于频繁|无权限|权限不足"
    r"|(?:系统|服务器?|网络|接口).{0,4}(?:繁忙|维护|异常|不可用|升级中|开小差)"
)
_NOTHING_THERE = re.compile(
    r"(?i)not found|not exist|\bno (?:\w{1,15} ){0,2}(?:found|results?|records?|match|data)|^no "
    r"|不存在|未找到|暂无|没有|无记录"
)
_CODE_KEY = re.compile(r"(?:err(?:or)?|ret(?:urn)?|res(?:ult|p|ponse)?|status|http|biz|info)?code|errno|ret|status")
_SUCCESS_CODE = re.compile(r"(?i)0+|20[0-6]0{0,3}|ok|success")
_COMPLAINT = re.compile(
    r"(?i)invalid|fail|error|denied|expired|missing|required|exceed|illegal|wrong|limit|\b(?:not?|bad|cannot|un\w{4,12})\b"
    r"|[不无未错败]|上限|异常|非法|过期|超|缺少"
)
_SUCCESS_WORD = re.compile(r"(?i)\b(?:ok|success\w{0,5}|done|created|accepted)\b|成功")
_FAILED_STATES = frozenset(["error", "failed", "failure", "fail", "declined", "rejected", "denied", "timeout", "失败"])
_NO_ERROR = frozenset(["", "0", "none", "null", "ok", "no error", "no errors", "success", "false", "n/a"])
ERROR_KEYS = frozenset(["error", "errors", "err", "errormessage", "errormsg", "errmsg", "exception", "fault"])
STATE_KEYS = frozenset(["status", "state", "result", "outcome", "phase"])
CODE_KEYS = frozenset(["status", "code", "statuscode", "httpstatus", "httpcode"])
_SHORT = 300
_OUTPUT_END = 3000
_NOTICE_LENGTH = 200


def reads_as_error(text: str) -> bool:
    return bool(_ERROR_OPENING.match(text[:_SHORT]))


def is_service_notice(text: str) -> bool:
    """Whether the text turns the caller away: sign in, slow down, come back later."""
    return len(text) < _NOTICE_LENGTH and bool(_SERVICE_NOTICE.search(text))


def says_not_found(text: str) -> bool:
    return bool(_NOTHING_THERE.search(text[:_SHORT]))


def is_success_code(key: str, value: Any) -> bool:
    # A status of 0 is as often the first state of a record.
    return _is_code(key, value) and bool(_SUCCESS_CODE.fullmatch(str(value))) and (key, value) != ("status", 0)


def is_failure_code(key: str, value: Any) -> bool:
    """Whether the field may be a code for failure. Some services use 1 for success, so it proves nothing alone."""
    is_word = plain_key(key) == "status" and str(value).isalpha() if _is_code(key, value) else True
    return not is_word and not _SUCCESS_CODE.fullmatch(str(value))


def _is_code(key: str, value: Any) -> bool:
    is_short = (type(value) is int and abs(value) < 1e12) or (isinstance(value, str) and 0 < len(value) < 40)
    return is_short and bool(_CODE_KEY.fullmatch(plain_key(key)))


def error_in(result: Any, action: str = "") -> str | None:
    """What the result says went wrong, when it reports a failure at its top level."""
    if isinstance(result, str):
        if len(result) < _SHORT and (refusal := _TURNED_DOWN.match(result)):
            return None if refusal[1] and refusal[1].lower()[:3] in _first_letters(action) else result
        return result if reads_as_error(result) or (len(result) < _SHORT and _NOT_FOUND.match(result)) else None
    if not isinstance(result, dict):
        return None
    fields = {plain_key(key): value for key, value in result.items()}
    for key, value in fields.items():
        if key in ERROR_KEYS and value and not (isinstance(value, str) and value.strip().lower() in _NO_ERROR):
            return as_text(result if value is True else value)
    has_failed = any(_marks_failure(key, value) for key, value in fields.items()) or _has_failure_code(fields)
    if not has_failed and len(fields) <= 2:
        said = next((fields[key] for key in ("message", "result", "detail") if isinstance(fields.get(key), str)), "")
        has_failed = bool(_TURNED_DOWN.match(said[:_SHORT]) and error_in(said, action))
    return as_text(result) if has_failed else None


def _first_letters(action: str) -> list[str]:
    return [word[:3] for word in name_words(action) if word in ("reject", "refuse", "decline", "deny", "bounce")]


def failure_in_output(output: str) -> str | None:
    """The words by which a command's output shows that it failed. Its first and last lines tell."""
    ends = output if len(output) <= 2 * _OUTPUT_END else f"{output[:_OUTPUT_END]}\n{output[-_OUTPUT_END:]}"
    found = _FAILED_OUTPUT.search(ends.replace("\\n", "\n"))
    return found[0].strip() if found else None


def surely_worked(result: Any, *, counts_rows: bool = False) -> bool:
    """Stricter than having no error: any hint of trouble or delay counts against it."""
    if not isinstance(result, dict):
        text = as_text(result)
        return text.strip().lower() != "false" and not _UNSETTLED.search(text[:2000])
    for key, value in result.items():
        if value and _UNSETTLED.search(f"{key} {as_text(value)[:500]}"):
            return False
        if _OUTCOME_KEY.search(key) and (value is False or (counts_rows and value == 0)):
            return False
    return True


def _has_failure_code(fields: dict[str, Any]) -> bool:
    """A vendor's code counts when its name says so, or when a complaint and no data come with it."""
    codes = [key for key, value in fields.items() if key != "status" and is_failure_code(key, value)]
    if not codes or len(fields) > 5 or fields.get("data") or fields.get("result"):
        return False
    if "errorcode" in codes and str(fields["errorcode"]).lower().replace("_", " ") not in _NO_ERROR:
        return True
    message = next((value for key, value in fields.items() if key.endswith(("msg", "message"))), None)
    if not isinstance(message, str) or _SUCCESS_WORD.search(message):
        return False
    has_empty_data = "data" in fields and fields[codes[0]] not in (1, "1")
    return (
        codes[0].startswith("err")
        or has_empty_data
        or bool(_COMPLAINT.search(message[:_SHORT]))
        or is_service_notice(message)
    )


def _marks_failure(key: str, value: Any) -> bool:
    if isinstance(value, bool):
        return key == "iserror" if value else key in ("success", "ok", "succeeded")
    if isinstance(value, int):
        return (key in CODE_KEYS and 400 <= value < 600) or (key in ("exitcode", "returncode") and value != 0)
    return key in STATE_KEYS and isinstance(value, str) and value.lower() in _FAILED_STATES


def is_transient(result: Any) -> bool:
    """Whether the result is an error that trying again may cure."""
    error = error_in(result) or (result if isinstance(result, str) and is_service_notice(result) else None)
    return bool(error and _TRANSIENT.search(error[:_SHORT]))
