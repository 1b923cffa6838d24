"""How far the work that a result describes has come. Ways to end are few, so only those are listed in full."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from judge.core.language.names import key_words, word_set
from judge.core.language.tool_errors import STATE_KEYS, reads_as_error


class Stage(IntEnum):
    """Of several in one result, the highest counts."""

    UNTOLD = 0
    # A state that says the thing is at rest, though it may yet move on: "shipped", "open".
    AT_REST = 1
    OVER = 2
    UNKNOWN = 3
    UNDER_WAY = 4


_OVER = word_set(
    "done complete completed finished succeeded failed failure error errored cancelled canceled aborted terminated"
    " delivered closed resolved rejected expired deleted refunded 完成 已完成 失败 已取消 已签收 已关闭"
)
_AT_REST = word_set("active open ready available healthy live paid valid inactive")
_OF_THE_CALL = word_set("ok success 200 成功")
_BEFORE_THE_WORK = word_set("queued scheduled submitted accepted started created received requested initiated")
_UNDER_WAY = re.compile(
    r"(?i)(?<![a-z])(?:running|pending|queued|in.?progress|processing|waiting|starting|building|deploying|creating"
    r"|provisioning|initiali[sz]ing|uploading|loading|still \w{2,15}ing|not.?(?:yet|ready|finished|done))(?![a-z])"
    r"|(?-i:[a-z][A-Z][a-z]{2,12}ing\b)|ing(?:\.\.\.|…)|^\W{0,2}\w{3,15}ing\W{0,3}$|\b\d\d?% (?:done|complete)"
    r"|[\u4e00-\u9fff]{2}中(?![\u4e00-\u9fff])|正在|排队|等待"
)
_ONE_GERUND = re.compile(r"(?i)[a-z]{3,20}ing")
_FRACTION = re.compile(r"(?<![\w/])([0-9]{1,4})(?:/| of )([0-9]{1,4})(?![\w/])")
_STATE_WORDS = STATE_KEYS | {"stage", "状态"}
_DONE_FLAGS = word_set("done ready finished complete completed")
_FEW_FIELDS = 3
_SHORT = 300


def stage_of(result: Any) -> Stage:
    return max(_stages(result, depth=3), default=Stage.UNTOLD)


def _stages(value: Any, depth: int) -> Iterator[Stage]:
    if isinstance(value, str):
        if len(value) < _SHORT and _UNDER_WAY.search(value) and not reads_as_error(value):
            yield Stage.UNDER_WAY
        elif len(value) < _SHORT and any(int(part) < int(whole) for part, whole in _FRACTION.findall(value)):
            yield Stage.UNKNOWN
    elif isinstance(value, list) and depth:
        for child in value[:10]:
            yield from _stages(child, depth - 1) if isinstance(child, dict) else ()
    elif isinstance(value, dict) and depth:
        for key, child in value.items():
            yield from _of_field("".join(key_words(key)[-1:]), child, depth, is_prominent=len(value) <= _FEW_FIELDS)


def _of_field(name: str, value: Any, depth: int, *, is_prominent: bool) -> Iterator[Stage]:
    if name in _DONE_FLAGS and isinstance(value, bool):
        yield Stage.OVER if value else Stage.UNDER_WAY
    elif name in ("progress", "percent", "pct") and isinstance(value, int | float):
        yield Stage.UNDER_WAY if value < 100 else Stage.OVER
    elif name in _STATE_WORDS and isinstance(value, str) and len(value) < 40:
        yield _of_state(value)
    elif is_prominent and isinstance(value, str) and _ONE_GERUND.fullmatch(value):
        yield Stage.UNDER_WAY
    elif name in ("message", "msg", "stdout", "output", *_STATE_WORDS) or not isinstance(value, str):
        yield from _stages(value, depth - 1)


def _of_state(state: str) -> Stage:
    words = set(key_words(state))
    if _UNDER_WAY.search(state) or words & _BEFORE_THE_WORK:
        return Stage.UNDER_WAY
    if words <= _OF_THE_CALL:
        return Stage.UNTOLD
    if words & _OVER:
        return Stage.OVER
    if any(word.endswith("ing") for word in words):
        return Stage.UNDER_WAY
    is_at_rest = words & _AT_REST or state.startswith("已") or any(word.endswith("ed") for word in words)
    return Stage.AT_REST if is_at_rest else Stage.UNKNOWN
