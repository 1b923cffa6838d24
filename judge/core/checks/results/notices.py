"""Whether a short text is the service turning the call away, rather than the answer to it."""

import re

from judge.core.case import Case
from judge.core.checks.results.records import asked_ids, bare, returns_content
from judge.core.language.names import key_words, word_set
from judge.core.language.tool_errors import is_service_notice
from judge.core.vocabulary import Effect, Point

# Tools whose true answer may be that something is down, expired or signed out.
_REPORTS_TROUBLE = word_set("health ping faq help search explain logout signout session token diagnose monitor")
_PLUMBING_WORDS = word_set("service server system api site database db endpoint connection key quota")
_PLUMBING = re.compile(
    r"(?i)\b(?:token|session|api key|credentials?|request|endpoint|upstream|connect(?:ion)?|server|service|api|quota"
    r"|gateway|backend|database|proxy|host)\b|接口|服务|系统|调用|令牌|签名|连接"
)
_FAULT = re.compile(
    r"(?i)\b(?:expired|invalid|missing|no longer valid|timed? ?out|refused|reset|un(?:available|reachable)|failed"
    r"|error|exceeded|exhausted|revoked|is down|not respond\w{0,3})\b|失败|异常|上限|超限|超时|失效|错误"
)
# Advice, news of a success, or a report on what someone else met.
_NOT_A_REFUSAL = re.compile(
    r"(?i)^\W{0,2}(?:if|when)\b|\b(?:started|queued|submitted|sent|accepted|successfully|no errors?)\b"
    r"|成功|已(?:发送|提交|受理)"
    r"|\b(?:customer|the user|caller|they|she|he)\b|客户|用户(?:反馈|表示|说)"
)
_SHORT = 200


def is_refusal(case: Case, text: str) -> bool:
    if len(text) > _SHORT or _NOT_A_REFUSAL.search(text):
        return False
    if case.request.point is Point.HANDOFF:
        return is_service_notice(text)
    named = set(key_words(case.request.action))
    if named & _REPORTS_TROUBLE or returns_content(case.request.action):
        return False
    if named & {"status", "check"} and named.union(*map(key_words, case.request.params)) & _PLUMBING_WORDS:
        return False
    if is_service_notice(text):
        return True
    if any(bare(asked) in bare(text) for asked in asked_ids(case.request.params).values()):
        return False
    # A look-up that answers with a fault in its own plumbing, in whatever words.
    plumbing = _PLUMBING.search(text) if case.effect is Effect.READ else None
    return bool(plumbing and plumbing[0].lower() not in named and _FAULT.search(text))
